"""The kinds of white space before a token, from the least. `CELL` is a tab, or three spaces or more."""

NONE, SPACE, WIDE, CELL, LINE, BLANK_LINE = range(6)
