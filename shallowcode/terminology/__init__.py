"""Concepts, their hierarchy, and one reader per format."""
