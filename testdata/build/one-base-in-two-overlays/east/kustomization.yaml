resources: [../base]
namePrefix: east-
