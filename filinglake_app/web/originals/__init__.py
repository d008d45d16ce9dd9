"""A page as it was filed, with the evidence highlighted."""
