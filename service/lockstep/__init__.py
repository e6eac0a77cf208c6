"""Lockstep finds the fewest steps to move things across a grid, and says whether that is proven."""

from lockstep.version import __version__

__all__ = ["__version__"]
