"""Experiments, and the training of the PDF and facts models. None of this is in the wheel."""
