"""The desktop window. It edits a study and shows blocks; it computes no statistics."""
