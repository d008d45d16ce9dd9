"""What a grid of cells means, for every format."""
