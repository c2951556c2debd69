resources: [all.yaml]
sortOptions: {order: fifo}
