"""Generate PDF pages, and train the network that tells their tables from their other blocks."""
