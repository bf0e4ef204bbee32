"""The open project and the work done on it, with no widgets."""
