"""The control's own HTTP API, and its live page."""
