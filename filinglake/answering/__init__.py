"""Answers whose every number is a cited cell, or arithmetic over cited cells."""
