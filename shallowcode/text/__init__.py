"""Sections, sentences, tokens and abbreviations."""
