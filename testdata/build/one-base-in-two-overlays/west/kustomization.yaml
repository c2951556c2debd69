resources: [../base]
namePrefix: west-
