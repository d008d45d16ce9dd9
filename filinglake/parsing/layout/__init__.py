"""Paragraphs and tables from the position of text, for PDF and fixed-width pages alike."""
