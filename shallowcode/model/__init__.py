"""The coder, its training and its folder on disk."""
