"""Results on disk: the folder that one process holds, and a run's own."""
