"""The learned method: evidence for each line, a small network, and the best valid sequence of classes."""
