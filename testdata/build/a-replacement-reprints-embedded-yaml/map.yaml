apiVersion: v1
kind: ConfigMap
metadata: {name: m}
data:
  own: a
  later: b
  json: |
    {"b": 1, "a": "x"}
  yaml: |
    # Head.

    a:   x # Beside.
    # Above.
    flag: yes

    list:
        - 2001-01-02
    # Foot.
