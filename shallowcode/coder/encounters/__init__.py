"""Coding an encounter: each note is read and scored alone, and the hard rules then run once on all."""
