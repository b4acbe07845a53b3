"""The web app in which people decide on held tables. It works on the catalog and the store, never the warehouse."""
