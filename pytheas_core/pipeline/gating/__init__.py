"""The insides of the gate.

`fitting` gives each table of a file to a feed, and `planning` then plans the feeds whose facts have changed. Both run
under the catalog's lock, and so parse nothing: they ask for `jobs`, which `work` has workers do outside it.
"""
