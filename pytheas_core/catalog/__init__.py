"""What Pytheas remembers: files, tables, feeds and decisions."""
