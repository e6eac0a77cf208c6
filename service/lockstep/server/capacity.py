"""How many workers fit, going by the container's limits and not the host's."""

import math
import resource
from pathlib import Path

from lockstep.api.admission import EXPRESS_BYTES
from lockstep.engine.runtime.table_cache import BETWEEN_CALLS
from lockstep.machine import usable_cores, usable_memory
from lockstep.settings import MEGABYTE, Settings

THREADS = 80
CONNECTIONS = 4096
_OTHER_FILES = 128  # the cache's, the pages' and gunicorn's own
_WORKER_MB = 160
_KEPT_MB = BETWEEN_CALLS.capacity // MEGABYTE * 9 // 8  # distances between calls, and their index
_THREAD_MB = 8  # a small body, parsed, and the memory that a solve gets without a slot
_PARSED_PER_BYTE = 20  # the densest JSON, as Python objects


def memory_ceiling_mb(settings: Settings, workers: int) -> int:
    express_mb = min(EXPRESS_BYTES // MEGABYTE, settings.solve_memory_mb)
    per_worker = (
        _WORKER_MB + THREADS * _THREAD_MB + settings.solve_memory_mb + express_mb + _KEPT_MB
    )
    return (
        _WORKER_MB
        + workers * per_worker
        + (workers + 1) * _PARSED_PER_BYTE * settings.max_request_mb
    )


def allow_connections() -> int:
    """Raise the limit on open files, and return how many connections a worker may then hold."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = min(CONNECTIONS + _OTHER_FILES, math.inf if most == resource.RLIM_INFINITY else most)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(allowed, int(files)), most))
    return int(files) - _OTHER_FILES


def default_workers(settings: Settings, root: Path = Path("/")) -> int:
    """One per usable core, or as many as keep the ceiling within the memory limit; at least one."""
    workers = usable_cores(root)
    memory = usable_memory(root)
    while workers > 1 and memory_ceiling_mb(settings, workers) * MEGABYTE > memory:
        workers -= 1
    return workers
