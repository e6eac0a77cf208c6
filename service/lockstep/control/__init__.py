"""The master control for VDA 5050 vehicles: the one part of Lockstep that keeps state.

`vda/` reads and writes the standard's messages. `rules/` says what follows from them, in plain
functions. `master.py` joins those to the broker, the store and dispatch, and `web/` to people.
"""
