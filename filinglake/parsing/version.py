"""Raise this when a change to the parser gives other output: lakes then parse again."""

PARSER_VERSION = 2
