"""The JSON that Lockstep reads and writes. The OpenAPI contract is generated from it."""
