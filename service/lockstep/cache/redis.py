"""The store that machines share. Redis's own `maxmemory` bounds it."""

from typing import cast

from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from lockstep.errors import SettingError

EXPIRY_SECONDS = 7 * 24 * 3600
_TIMEOUT_SECONDS = 0.2
_LARGEST_ENTRY = 8 << 20  # a larger one could not cross a network within the time-out


class RedisStore:
    def __init__(self, url: str) -> None:
        try:
            self._redis = Redis.from_url(
                url,
                protocol=2,
                socket_timeout=_TIMEOUT_SECONDS,
                socket_connect_timeout=_TIMEOUT_SECONDS,
                retry=Retry(NoBackoff(), 0),
            )
            pool = self._redis.connection_pool
            pool.connection_class(**pool.connection_kwargs)  # checks the options; opens nothing
        except (TypeError, ValueError):
            raise SettingError(
                "LOCKSTEP_CACHE_URL has an option that Redis does not take"
            ) from None

    def get(self, key: str) -> bytes | None:
        return cast(list[bytes | None], self._redis.mget(key))[0]  # unlike GET, any type is a miss

    def put(self, key: str, entry: bytes) -> None:
        if len(entry) <= _LARGEST_ENTRY:
            self._redis.set(key, entry, ex=EXPIRY_SECONDS)
