"""From blocks to pages: running headers, sections, page kinds and Markdown."""
