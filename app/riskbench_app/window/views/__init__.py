"""Blocks as widgets."""
