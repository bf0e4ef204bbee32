"""A page for each step of the rail."""
