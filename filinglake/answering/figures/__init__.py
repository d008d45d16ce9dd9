"""From a request to the cells that it needs, and the arithmetic over them."""
