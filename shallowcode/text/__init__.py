"""A note, read once into a `Document`: tokens, lines, sentences, sections and cues."""
