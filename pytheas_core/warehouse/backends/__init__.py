"""One module for each kind of warehouse, named after the scheme of its URLs and after its extra.

Each has `connect(url, wait_seconds)`, which returns a `Warehouse`, and builds on one of the `writers`. It is entered in
the registry once it passes the contract suite and the kill test.
"""
