"""From facts to the codes of a note."""
