"""Lower bounds above the longest single distance. Each drops some rules and solves the rest
exactly, so none can overestimate. The fights only say where to look."""
