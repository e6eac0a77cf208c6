"""Robots that are driven by `dispatch` in simulated time, to try a site."""
