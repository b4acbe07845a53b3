"""Train the weights behind `pytheas facts`, and compare its model with simpler ones.

Run `python -m research.facts compare FOLDER` from a checkout. `corpus` reads the labelled files, `training` fits
weights to them, `comparison` cross-validates each system, and `scores` has the measures. `linguistic` adds spaCy's
features for the paper's ablation.
"""
