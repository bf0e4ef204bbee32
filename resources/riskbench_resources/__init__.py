"""Fonts, icons and templates."""
