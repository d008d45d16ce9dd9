"""Labelled sets, metrics and their MLflow runs."""
