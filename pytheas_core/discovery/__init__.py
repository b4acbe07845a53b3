"""A grid to layouts: which rows are titles, headers, data and notes."""
