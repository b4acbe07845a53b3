"""The `pytheas` command. `main.pytheas` is its entry point, and nothing else imports this package.

A command parses its options, calls the library or `pipeline`, and prints the result. It imports what does the work
only when it runs, so that `pytheas --help` stays quick.
"""
