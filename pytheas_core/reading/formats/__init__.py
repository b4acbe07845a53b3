"""One module for each file format. Each defines `FORMAT`, a `FileFormat`, which the registry finds by itself.

Every module here is imported for every file. So one that needs a slow or optional library imports it when it reads.
"""
