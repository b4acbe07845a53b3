"""The insides of the load step.

`feed_loads` gives the warehouse a feed's rows and ledger entries, `long_tables` the facts and relations beside
them, and `ownership` says whether this catalog may change a table that another one loaded.
"""
