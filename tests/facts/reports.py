"""A small report, for tests that ingest one."""

PLACES = ("Harbour", "Hill", "Market", "Mill Lane", "Old Town", "Riverside")


def report(words, start=100, more=""):
    rows = [
        f"{place},{start + 7 * at}.5,{start * 2 + at * at}.5,{at + 1}.{start % 7}" for at, place in enumerate(PLACES)
    ]
    return "\n".join(["Takings by branch", words, "", "Branch,Revenue,Costs,Growth (%)", *rows]) + f"\n{more}"


def comments(site):
    return dict(site.query("SELECT column_name, comment FROM duckdb_columns() WHERE table_name = 'takings'"))
