resources: [east, west]
