"""One module for each kind of warehouse, named after the scheme of its URLs.

Each has `connect(url, wait_seconds)`, which returns a `Warehouse`, so a new kind is a new file here. A scheme with no
module goes through `_sqlalchemy`.
"""
