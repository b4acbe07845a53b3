from pytheas_core.pipeline.reports import feed_statuses, route_suggestions

TOWNS = ("Gull Point", "Saltmarsh", "Eastquay", "High Fell", "Cragside", "Heather Cross")


def test_feeds_whose_titles_give_different_measures_are_not_joined(site):
    def report(title, start):
        return f"{title}\n\nTown,Reports\n" + "".join(f"{town},{start + at}\n" for at, town in enumerate(TOWNS))

    titles = {"north": "Fraud reports", "south": "Fraud reports", "coast": "Theft reports"}
    site.ingest({f"police/{name}.csv": report(title, at * 100) for at, (name, title) in enumerate(titles.items(), 1)})
    [group] = route_suggestions(feed_statuses(site.workspace))
    assert (group.feeds, group.glob) == (["police.north", "police.south"], None)
