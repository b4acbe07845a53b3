"""The commands that train a model and measure it."""
