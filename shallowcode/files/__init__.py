"""Opening files, their tables, and atomic private output."""
