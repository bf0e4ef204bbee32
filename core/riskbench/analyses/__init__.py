"""The analyses that core itself offers."""
