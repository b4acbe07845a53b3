"""The four steps that take a file from its drop to the warehouse, and what people can do on the way.

Each step is a module with a function of the same name, which takes a `workspace.Workspace` and is safe to repeat:

1. `register` copies new files into the store.
2. `discover` reads each one, and stages its typed rows.
3. `gate` fits each table to a feed, and plans which rows the feed holds.
4. `load` makes the warehouse match the plan.

`ingest` runs all four. `batches` shares them out for an orchestrator, and `locations` keeps each orchestrator to its
own drops. `decisions` and `operations` change the facts that the gate plans from, `reports` says how things stand,
`announcing` tells people and other systems, and `reviewing` serves the review app. `gating` and `loading` are the
insides of their steps.

The functions are not exported here, since each would hide the module of its name.
"""
