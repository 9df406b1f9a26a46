"""Notes to code, with a reader for each kind of file."""
