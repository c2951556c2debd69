apiVersion: v1
data:
  json: '{"a":"p: q","b":1}'
  later: b=a=a
  own: a=a
  yaml: |-
    # Head.

    a: 'p: q' # Beside.
    # Above.
    flag: yes
    list:
    - 2001-01-02
    # Foot.
kind: ConfigMap
metadata:
  name: m
