"""From facts to note-level codes."""
