# The whole platform on one machine. See docs/scaling.md.
#
#   infra/make-env.sh && docker compose -f infra/compose.yaml up --build --detach
name: filinglake

x-image: &image
  image: filinglake
  pull_policy: never
  init: true
  restart: unless-stopped

x-dagster: &dagster
  <<: *image
  volumes:
    - shared:/shared:ro
    - models:/home/filinglake/.cache
    - dagster:/opt/dagster
    - ${FILINGS:-./filings}:/filings:ro
  depends_on:
    postgres: {condition: service_healthy}
    access: {condition: service_completed_successfully}

x-lake: &lake
  DAGSTER_POSTGRES_URL: postgresql://filinglake:${POSTGRES_PASSWORD:?run infra/make-env.sh}@postgres/dagster
  SPARK_CONF_DIR: /shared
  FILINGLAKE_CONFIG: /shared/filinglake.toml
  FILINGLAKE_LAKE: s3://lakes/edgar
  FILINGLAKE_BUILD__ENGINE: spark
  FILINGLAKE_SPARK__MASTER: spark://spark-master:7077
  # The workers have the jars already.
  FILINGLAKE_SPARK__CONF: >-
    {"spark.jars": "", "spark.executor.extraClassPath": "/opt/jars/*", "spark.executor.memory": "3g"}
  FILINGLAKE_STORAGE__ENDPOINT: http://s3:8333
  FILINGLAKE_STORAGE__REGION: us-east-1
  FILINGLAKE_STORAGE__ACCESS_KEY_ID: ${S3_ACCESS_KEY:?run infra/make-env.sh}
  FILINGLAKE_STORAGE__SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run infra/make-env.sh}
  FILINGLAKE_INDEX__BACKEND: elasticsearch
  FILINGLAKE_INDEX__URL: https://elasticsearch:9200
  FILINGLAKE_INDEX__CA_CERTS: /shared/tls.crt
  FILINGLAKE_EVALUATION__TRACKING_URI: http://mlflow:5000
  FILINGLAKE_OPERATIONS__DROP_FOLDER: /filings
  FILINGLAKE_EDGAR__CONTACT:

services:
  secrets:
    <<: *image
    pull_policy: build
    build: {context: .., dockerfile: infra/Dockerfile}
    restart: "no"
    command: [compose-setup, secrets]
    environment: {SHARED: /shared}
    volumes: [shared:/shared]

  access:
    <<: *image
    restart: "no"
    command: [compose-setup, access]
    environment:
      SHARED: /shared
      BUCKET_URL: http://s3:8333/lakes
      ELASTICSEARCH_URL: https://elasticsearch:9200
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?run infra/make-env.sh}
      S3_ACCESS_KEY: ${S3_ACCESS_KEY:?run infra/make-env.sh}
      S3_SECRET_KEY: ${S3_SECRET_KEY:?run infra/make-env.sh}
    volumes: [shared:/shared]
    depends_on:
      elasticsearch: {condition: service_healthy}
      s3: {condition: service_started}

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: filinglake
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run infra/make-env.sh}
      POSTGRES_DB: dagster
    configs:
      - {source: mlflow-database, target: /docker-entrypoint-initdb.d/mlflow.sql}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=filinglake, --dbname=dagster]
      interval: 5s
      retries: 24

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only the S3 gateway asks for credentials, so the other parts listen inside the container.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?run infra/make-env.sh}
      AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run infra/make-env.sh}
    ports: [127.0.0.1:8333:8333]
    volumes: [s3:/data]

  elasticsearch:
    image: elasticsearch:9.3.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      ingest.geoip.downloader.enabled: "false"
      xpack.license.self_generated.type: basic
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "true"
      xpack.security.http.ssl.key: shared/tls.key
      xpack.security.http.ssl.certificate: shared/tls.crt
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?run infra/make-env.sh}
      ES_JAVA_OPTS: -Xms2g -Xmx2g
    ports: [127.0.0.1:9200:9200]
    volumes:
      - shared:/usr/share/elasticsearch/config/shared:ro
      - elasticsearch:/usr/share/elasticsearch/data
    healthcheck:
      test:
        - CMD-SHELL
        - >-
          curl --silent --fail --cacert config/shared/tls.crt --user "elastic:$$ELASTIC_PASSWORD"
          "https://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=3s"
      interval: 5s
      retries: 60
    depends_on:
      secrets: {condition: service_completed_successfully}

  spark-master:
    <<: *image
    command: [spark-class, org.apache.spark.deploy.master.Master, --host, spark-master]
    environment: {SPARK_CONF_DIR: /shared}
    ports: [127.0.0.1:8080:8080]
    volumes: [shared:/shared:ro]
    depends_on:
      secrets: {condition: service_completed_successfully}

  spark-worker:
    <<: *image
    command:
      - spark-class
      - org.apache.spark.deploy.worker.Worker
      - --cores=${SPARK_WORKER_CORES:-2}
      - --memory=3g
      - --work-dir=/tmp/spark-work
      - spark://spark-master:7077
    environment: {SPARK_CONF_DIR: /shared}
    scale: ${SPARK_WORKERS:-2}
    volumes:
      - shared:/shared:ro
      - models:/home/filinglake/.cache
    depends_on:
      spark-master: {condition: service_started}

  mlflow:
    <<: *image
    command:
      - mlflow
      - server
      - --host=0.0.0.0
      - --allowed-hosts=mlflow:5000,localhost:5000,127.0.0.1:5000
      - --artifacts-destination=/mlflow
    environment:
      MLFLOW_BACKEND_STORE_URI: postgresql://filinglake:${POSTGRES_PASSWORD:?run infra/make-env.sh}@postgres/mlflow
    ports: [127.0.0.1:5000:5000]
    volumes: [mlflow:/mlflow]
    depends_on:
      postgres: {condition: service_healthy}
      secrets: {condition: service_completed_successfully}

  dagster-webserver:
    <<: *dagster
    command: [dagster-webserver, --host=0.0.0.0, --module-name=dagster_project.definitions]
    environment: *lake
    ports: [127.0.0.1:3000:3000]

  # Runs start here, and so does Spark's driver.
  dagster-daemon:
    <<: *dagster
    command: [dagster-daemon, run, --module-name=dagster_project.definitions]
    environment:
      <<: *lake
      SPARK_LOCAL_HOSTNAME: dagster-daemon

configs:
  mlflow-database:
    content: CREATE DATABASE mlflow;

volumes:
  dagster:
  elasticsearch:
  mlflow:
  models:
  postgres:
  s3:
  shared:
