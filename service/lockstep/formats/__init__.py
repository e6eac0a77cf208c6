"""Readers and writers, one file per format. The engine knows none of them."""
