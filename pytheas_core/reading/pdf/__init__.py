"""PDF pages to grids. These modules need the `pdf` extra."""
