"""A cache entry: a checksum of its key and its data, then the data."""

import hashlib
from pathlib import Path

_CHECKSUM_BYTES = 16


def _engine_version() -> str:
    """A digest of the source, so that no change to it can meet an older entry."""
    digest = hashlib.sha256()
    for file in sorted(Path(__file__).parents[2].rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


ENGINE_VERSION = _engine_version()


def key_of(name: str) -> str:
    return ":".join(("lockstep", ENGINE_VERSION, name))


def _checksum(key: str, data: bytes) -> bytes:
    return hashlib.sha256(key.encode() + data).digest()[:_CHECKSUM_BYTES]


def encode(key: str, data: bytes) -> bytes:
    return _checksum(key, data) + data


def decode(key: str, entry: object) -> bytes | None:
    """The data, or None for anything that was not written for this key."""
    if not isinstance(entry, bytes):
        return None
    checksum, data = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
    return data if checksum == _checksum(key, data) else None
