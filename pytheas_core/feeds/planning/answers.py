"""The names under which `Hints.answers` holds a person's answers to the planner. Decisions store them."""

# These hold for the feed, from the decision on.
POLICY = "policy"  # The name of a policy.
KEY = "key"  # That policy's key, with commas between its columns.
DUPLICATE = "duplicate"  # "skip": a second download adds no row.
REUSED_IDS = "reused_ids"  # "keep": rows that share only their id are different records.
UNVERIFIED = "unverified"  # "load": a file need not be compared with rows that are gone from the store.

# These hold for one table.
REPEATS = "repeats"  # "keep": its repeats are real. "skip": the rows that the feed has already stay as they are.
MISSING = "missing"  # "keep" or "remove" the earlier rows that it lacks.
VERSION = "version"  # "keep" or "replace" the earlier version at its path.
BROKEN = "broken"  # "skip": it is a broken upload, and loads no row.
MERGE_KEY = "merge_key"  # "load": its rows are loaded although their key is missing or repeated.

TABLE_ANSWERS = frozenset({REPEATS, MISSING, VERSION, BROKEN, MERGE_KEY})
# A pruned file's rows could not come back, so no question takes them out. These answers lose and double nothing.
ASSUMED_IF_PRUNED = {MISSING: "keep", REPEATS: "skip", MERGE_KEY: "load", REUSED_IDS: "keep", UNVERIFIED: "load"}


def is_for_planner(name: str) -> bool:
    """Whether an answer of this name is about rows, and not about how a table is read or fitted."""
    return name in TABLE_ANSWERS or name in (POLICY, KEY, DUPLICATE, REUSED_IDS, UNVERIFIED)
