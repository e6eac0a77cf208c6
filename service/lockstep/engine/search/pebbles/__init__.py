"""Moving robots one at a time, as pebbles on a graph. Slow plans, but no jam can stop them."""
