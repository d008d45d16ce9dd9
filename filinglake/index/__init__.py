"""One search interface, served by the embedded index or by Elasticsearch."""
