"""Generated PDF pages, and the training of the network that tells their tables from the rest."""
