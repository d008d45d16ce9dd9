"""Where filings come from: folders, archives, corpora and EDGAR."""
