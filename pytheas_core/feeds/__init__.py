"""Which feed a table joins, and what the feed has to ask of it."""
