"""Long jobs: worker processes, resuming, progress, and Spark."""
