"""From labelled notes to a model."""
