"""Replays plans, and confirms what cannot be reached. It shares no code with the searches."""

from lockstep.verifier.claims import is_confirmed
from lockstep.verifier.jumps import with_jumps
from lockstep.verifier.replay import replay

__all__ = ["is_confirmed", "replay", "with_jumps"]
