resources: [base]
namespace: shop
buildMetadata: [originAnnotations, transformerAnnotations, managedByLabel]
