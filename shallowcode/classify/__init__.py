"""Sections 3.3 to 3.5 of the paper: features, classifiers and rejection rules."""
