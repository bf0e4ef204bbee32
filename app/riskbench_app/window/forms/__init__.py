"""Forms generated from `Options` classes."""
