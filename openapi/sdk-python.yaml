generatorName: python
additionalProperties:
  packageName: lockstep_client
  projectName: lockstep-client
  hideGenerationTimestamp: true
