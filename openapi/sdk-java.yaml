generatorName: java
library: native
additionalProperties:
  groupId: lockstep
  artifactId: lockstep-client
  invokerPackage: lockstep.client
  apiPackage: lockstep.client.api
  modelPackage: lockstep.client.model
  dateLibrary: legacy
  openApiNullable: false
  useJakartaEe: true
  hideGenerationTimestamp: true
