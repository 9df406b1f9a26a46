"""The public functions, one behind each command."""
