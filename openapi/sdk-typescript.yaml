generatorName: typescript-fetch
additionalProperties:
  npmName: lockstep-client
  supportsES6: true
