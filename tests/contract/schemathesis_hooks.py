"""The exceptions to Schemathesis's checks."""

import schemathesis
from schemathesis.core.failures import AcceptedNegativeData
from schemathesis.openapi.checks import RejectedPositiveData

# Rules that a schema cannot say: rows of equal length, each letter with its partner, cells on the
# floor, a path per agent, the grammar of a file, fields that clash, and a robot's total dwell.
# What a schema can say has other codes.
BEYOND_SCHEMAS = {"invalid_problem", "invalid_file", "over_limit"}


def _lacks_both(case, report):
    """One of two fields is needed, which the contract says in words: `anyOf` spoils the SDKs."""
    names = {
        "/v1/verify": ("paths", "plan", "solution"),
        "/v1/convert": ("map", "image"),
        "/v1/dispatch": ("layout", "layout_hash"),
    }.get(case.path)
    return (
        names is not None
        and report["detail"] == f"{names[0]} is missing"
        and all(case.body.get(name) is None for name in names)
    )


@schemathesis.hook
def filter_failure(context, failure, case, response):
    if isinstance(failure, RejectedPositiveData) and response.status_code == 422:
        report = response.json()
        return report["code"] not in BEYOND_SCHEMAS and not _lacks_both(case, report)
    if isinstance(failure, AcceptedNegativeData) and case.path == "/v1/batch":
        # A batch's bad problem fails alone, inside a 200.
        return not any("error" in result for result in response.json()["results"])
    return True
