"""Notes and corpora in, results out."""
