"""The analyses of a reserving run, as blocks."""
