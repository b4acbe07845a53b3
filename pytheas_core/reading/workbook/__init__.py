"""Workbooks to grids, one for each sheet."""
