"""Accounting knowledge, as data: line items, ratios, topics and the words of questions."""
