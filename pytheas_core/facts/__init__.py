"""A table and the text around it, read together to say what its numbers mean."""
