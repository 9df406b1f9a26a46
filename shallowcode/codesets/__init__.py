"""What is particular to a code set: its axes, guidelines and edits."""
