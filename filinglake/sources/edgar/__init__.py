"""The SEC's EDGAR service: its indexes, its filings and its Feed archives."""
