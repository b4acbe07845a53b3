"""The `pytheas` command."""
