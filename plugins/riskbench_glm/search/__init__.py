"""Finds structure in what a fit leaves unexplained: cuts, groups of levels and interactions."""
