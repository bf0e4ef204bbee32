"""Draws charts, heat maps and diagrams, the same on screen and on paper."""
