"""Two Airflow DAGs: one loads the drops that PYTHEAS_DROPS names, and the other runs whenever a feed has changed."""

import os

from airflow.sdk import dag, task

from pytheas_airflow import feed_asset, pytheas_dag

ingest = pytheas_dag(os.environ["PYTHEAS_DROPS"])


@dag(schedule=[feed_asset("larkfield.sales")])
def revenue_report():
    @task
    def report(triggering_asset_events):
        for events in triggering_asset_events.values():
            print(f"{events[-1].extra['table']} now has {events[-1].extra['row_count']} rows.")

    report()


revenue_report()

if __name__ == "__main__":
    # One pass, with no scheduler.
    raise SystemExit(pytheas_dag(os.environ["PYTHEAS_DROPS"], schedule=None).test().state != "success")
