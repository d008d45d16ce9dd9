# Copied into a lake's Dagster home when that is first used. For other storage than SQLite,
# make a home of your own and name it in the setting dagster.home.
telemetry:
  enabled: false
nux:
  enabled: false

# A lake has one writer, so runs that write wait their turn in the queue.
concurrency:
  pools:
    granularity: run
    default_limit: 1

# Only the runs that schedules and sensors start ask to be tried again, by a tag.
run_retries:
  enabled: true

run_monitoring:
  enabled: true
  start_timeout_seconds: 600

retention:
  sensor:
    purge_after_days:
      skipped: 2
