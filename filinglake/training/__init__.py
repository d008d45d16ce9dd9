"""Fitting the page scorer and the reranker to a lake."""
