"""Searches for robots on a site, whose times are forecasts but whose order of passing is kept."""
