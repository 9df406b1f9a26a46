"""Models and indexes on disk."""
