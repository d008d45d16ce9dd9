"""Readers of labelled question sets."""
