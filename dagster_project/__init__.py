"""Dagster definitions and instance settings."""
