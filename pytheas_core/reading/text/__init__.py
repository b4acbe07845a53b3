"""Delimited text to a grid: its encoding, its dialect, its records and their cells."""
