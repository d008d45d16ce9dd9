"""Answers written by a language model, and checked against their evidence."""
