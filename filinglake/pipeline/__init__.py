"""Stages, the engines that run them, and publishing."""
