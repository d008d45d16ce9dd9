"""The index that needs no server: immutable parts in the lake, read through memory maps."""
