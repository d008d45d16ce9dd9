"""What a lake holds: raw files, Delta tables, releases and the writer lock."""
