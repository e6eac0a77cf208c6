"""Open-RMF: the traffic editor's `.building.yaml`, and the nav graphs that are made from one."""

from lockstep.formats.layouts.rmf.reader import read_rmf

__all__ = ["read_rmf"]
