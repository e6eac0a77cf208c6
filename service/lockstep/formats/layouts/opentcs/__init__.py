"""The plant model of openTCS. Its lengths are millimetres."""

from lockstep.formats.layouts.opentcs.reader import read_opentcs

__all__ = ["read_opentcs"]
