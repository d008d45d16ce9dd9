
# The image appends this to dagster_project/dagster.yaml.
storage:
  postgres:
    postgres_url:
      env: DAGSTER_POSTGRES_URL
