"""HTML and inline XBRL, read into blocks."""
