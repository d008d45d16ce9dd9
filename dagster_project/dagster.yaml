# Copied into a lake's Dagster home when that is first used.
telemetry:
  enabled: false
