"""`THOROUGH=1 make test` tries many more cases than the usual run has time for."""

import os

IS_THOROUGH = bool(os.environ.get("THOROUGH"))


def cases(usual, thorough):
    return thorough if IS_THOROUGH else usual
