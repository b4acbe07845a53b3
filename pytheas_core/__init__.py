"""Find the tables in messy files, and load them with every row accounted for."""
