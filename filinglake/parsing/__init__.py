"""Readers turn bytes into blocks; cover data, sections and tables are read from blocks."""
