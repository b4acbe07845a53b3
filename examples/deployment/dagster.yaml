# Dagster's own storage on PostgreSQL. Put this file in $DAGSTER_HOME on every machine.
storage:
  postgres:
    postgres_url:
      env: DAGSTER_POSTGRES_URL

# The default keeps each step's standard output on the disk of the machine that ran it. Events go to PostgreSQL.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

run_monitoring:
  enabled: true
  # A killed run would otherwise keep its slot in a concurrency pool.
  free_slots_after_run_end_seconds: 300

retention:
  sensor:
    purge_after_days:
      skipped: 7

telemetry:
  enabled: false
