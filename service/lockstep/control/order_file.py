"""A file of orders, which is read again whenever it changes."""

from pathlib import Path

from lockstep.errors import InputError, InvalidFile, ordinal
from lockstep.files.disk import file_of
from lockstep.formats.strict_json import read_json_file
from lockstep.model.dispatches import SiteOrder
from lockstep.schemas.base import load
from lockstep.schemas.dispatch import SiteOrderSchema
from lockstep.settings import Settings


class OrderFile:
    def __init__(self, path: Path, limits: Settings) -> None:
        self.faults: list[str] = []
        self._path = path
        self._limits = limits
        self._mark: object = None

    def orders_if_changed(self) -> list[SiteOrder]:
        """A bad order keeps no other from being read."""
        try:
            status = self._path.stat()
            mark = status.st_ino, status.st_mtime_ns, status.st_size
            if mark == self._mark:
                return []
            self._mark = mark
            return self._read()
        except OSError as error:
            self._mark = None
            self.faults = [f"the orders file cannot be read: {error.strerror}"]
        except InputError as error:
            self.faults = [f"the orders file cannot be read: {error.detail}"]
        return []

    def _read(self) -> list[SiteOrder]:
        with self._path.open("rb") as stream:
            documents = read_json_file(file_of(stream, self._limits), self._limits)
        if not isinstance(documents, list):
            raise InvalidFile("it must hold a list")
        self.faults = []
        schema = SiteOrderSchema()
        orders = []
        for index, document in enumerate(documents):
            try:
                orders.append(load(schema, document, self._limits))
            except InputError as error:
                self.faults.append(f"the {ordinal(index)} order of the file: {error.detail}")
        return orders
