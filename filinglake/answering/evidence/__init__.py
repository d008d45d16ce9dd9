"""Passages chosen for their use to an analyst, not for their likeness to the question."""
