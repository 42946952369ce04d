"""Builds the corpus behind the built-in `scan` model, and measures that model."""
