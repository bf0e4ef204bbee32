"""Bühlmann-Straub credibility, for books too thin for a GLM."""
