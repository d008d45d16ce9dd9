# One image for Dagster, Spark and MLflow, so that the driver and the executors run the same code.
# Build it from the repository's root: docker build -f infra/Dockerfile -t filinglake .
FROM python:3.11-slim-bookworm AS wheel
WORKDIR /source
COPY . .
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheel .

FROM python:3.11-slim-bookworm
# Debian keeps only the newest build of a package, so a pinned version would soon be missing.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        curl openjdk-17-jre-headless openssl procps tesseract-ocr \
    && rm -rf /var/lib/apt/lists/*

# hadolint ignore=DL3013
RUN --mount=from=wheel,source=/wheel,target=/wheel \
    pip install --no-cache-dir "$(echo /wheel/*.whl)[spark,elasticsearch]" dagster-postgres \
    && python -m spark_jobs.jars /opt/jars

COPY dagster_project/dagster.yaml infra/dagster-postgres.yaml /tmp/
COPY infra/compose-setup.sh /usr/local/bin/compose-setup
# The id is that of Elasticsearch's user, which reads the TLS key that this one writes.
RUN useradd --create-home --uid 1000 filinglake \
    && install -d -o filinglake /opt/dagster /shared /mlflow /home/filinglake/.cache \
    && cat /tmp/dagster.yaml /tmp/dagster-postgres.yaml >/opt/dagster/dagster.yaml

USER 1000
WORKDIR /home/filinglake
ENV DAGSTER_HOME=/opt/dagster \
    FILINGLAKE_DAGSTER__HOME=/opt/dagster \
    FILINGLAKE_SPARK__JARS=/opt/jars \
    MLFLOW_DISABLE_TELEMETRY=true
CMD ["filinglake", "--help"]
