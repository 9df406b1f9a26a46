"""Scores against labelled notes."""
