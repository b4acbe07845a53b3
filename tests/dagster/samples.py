from pytheas_core.pipeline.decisions import ReviewRequest, decide
from pytheas_core.pipeline.reports import held_tables

# Day or month first: only a reviewer can say.
VISITS = """Branch openings,,
,,
Branch,Opened,Visits
Coast,,
Gull Point,03/02/2024,301
Saltmarsh,04/05/2024,782
Eastquay,06/01/2024,125
Upland,,
High Fell,07/08/2024,556
Cragside,09/10/2024,522
Heather Cross,11/12/2024,345
,,
Source: door counters,,
"""


def accept_day_first(workspace):
    """Decide on the one held table, and leave the rest to Dagster."""
    [(_, table)] = held_tables(workspace)
    labels = [option.label.lower() for option in table.reading.doubts[0].options]
    [day_first] = [index for index, label in enumerate(labels) if "day first" in label]
    decide(workspace, [ReviewRequest(table=table.id, choices={0: day_first})], "reviewer")
