"""Fitting table models, scoring them, and pricing new risks with them."""
