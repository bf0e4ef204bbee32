"""The one solver: compiled passes over integer codes, then Newton steps on a small matrix."""
