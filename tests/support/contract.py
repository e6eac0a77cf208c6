"""The contracts, and what they allow."""

import json

import jsonschema_rs

from tests.support.server import ROOT

CURRENT = ROOT / "openapi/openapi.json"
RELEASED = ROOT / "openapi/released/0.3.0.json"


def _with_nulls(node):
    """OpenAPI 3.0.3's `nullable` as JSON Schema: it widens the `type` beside it, and no more."""
    if node.get("nullable") is True and "type" in node:
        node["type"] = [node["type"], "null"]
    return node


def faults(contract, schema, document):
    """Why the document does not fit the contract's schema of that name."""
    root = json.loads(contract.read_text(), object_hook=_with_nulls)
    validator = jsonschema_rs.Draft4Validator(root | {"$ref": f"#/components/schemas/{schema}"})
    return [error.message for error in validator.iter_errors(document)]
