"""The threads of one solve on its spare cores. Only the solve's own thread calls these methods."""

from collections.abc import Callable
from threading import Thread


class Helpers:
    def __init__(self, most: int) -> None:
        self.most = most
        self.ticks = 0
        """That the solve's own thread has worked."""
        self.wanted = 0
        self.allowed = 0
        """A helper whose number is not below this ends after its slice."""
        self.employer: object = None
        """They serve one set of searches at a time."""
        self._threads: dict[int, Thread] = {}

    def start(self, run: Callable[[int], None]) -> None:
        """Those that are allowed, and are not running. Each is told its number."""
        for number in range(self.allowed):
            if number not in self._threads or not self._threads[number].is_alive():
                self._threads[number] = Thread(target=run, args=[number], daemon=True)
                self._threads[number].start()

    def dismiss(self) -> None:
        """Returns when all have ended."""
        self.wanted = self.allowed = 0
        while self._threads:
            self._threads.popitem()[1].join()
        self.employer = None
