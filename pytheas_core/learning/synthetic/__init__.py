"""Files made to learn from: variants of labelled tables, and invented ones."""
