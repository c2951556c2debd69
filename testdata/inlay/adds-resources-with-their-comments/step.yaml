kind: ApplySetters
setters: {a: z}
