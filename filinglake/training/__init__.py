"""Fitting the page scorer and the reranker to a lake."""

import os

# PyTorch reads this as it loads. Its threads would otherwise spin while they wait for one another,
# which beside a build or a server makes training many times slower.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
