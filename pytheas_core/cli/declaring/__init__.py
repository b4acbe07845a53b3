"""The commands about declared tables, and about the names of feeds."""
