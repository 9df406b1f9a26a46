"""From rows, pieces and markup to notes: all that does not depend on a kind of file."""
