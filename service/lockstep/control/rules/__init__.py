"""What follows from vehicles' reports, as functions from values to values. Nothing here waits."""
