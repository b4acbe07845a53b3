"""Pytheas as Dagster assets, checks and a sensor."""
