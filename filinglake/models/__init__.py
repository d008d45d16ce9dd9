"""Encoders and their fast CPU exports."""
