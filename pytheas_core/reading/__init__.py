"""Bytes to a grid of text: encodings, dialects, archives and workbooks."""
