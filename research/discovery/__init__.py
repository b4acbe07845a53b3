"""The experiments behind the model card: cross-validation, ablations and learning curves, with their plots."""
