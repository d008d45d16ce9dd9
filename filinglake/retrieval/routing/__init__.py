"""Which companies and filings a question is about."""
