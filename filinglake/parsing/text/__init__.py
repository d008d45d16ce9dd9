"""Plain text, from 1990s filings to call transcripts."""
