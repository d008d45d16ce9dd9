#!/usr/bin/env bash
# The one-off steps of compose.yaml. Each may be repeated, and writes into the folder $SHARED.
#
# secrets  Elasticsearch's certificate, and the secret that Spark's processes share.
# access   The lake's bucket, and a settings file with an API key for the lake's indices alone.
set -euo pipefail
umask 077
cd "$SHARED"

secrets() {
  [[ -f tls.crt ]] || openssl req -x509 -newkey rsa:3072 -nodes -days 3650 -subj /CN=elasticsearch \
    -addext subjectAltName=DNS:elasticsearch,DNS:localhost,IP:127.0.0.1 -keyout tls.key -out tls.crt
  [[ -f spark-defaults.conf ]] || cat >spark-defaults.conf <<CONF
spark.authenticate true
spark.authenticate.secret $(openssl rand -hex 32)
spark.network.crypto.enabled true
spark.master.rest.enabled false
CONF
}

access() {
  local request=(curl --silent --show-error --fail --retry 30 --retry-all-errors --retry-delay 2)
  local signed=(--aws-sigv4 aws:amz:us-east-1:s3 --user "$S3_ACCESS_KEY:$S3_SECRET_KEY"
    --header x-amz-content-sha256:UNSIGNED-PAYLOAD)
  curl --silent --fail --head --output /dev/null "${signed[@]}" "$BUCKET_URL" ||
    "${request[@]}" "${signed[@]}" --request PUT "$BUCKET_URL"

  [[ -f filinglake.toml ]] && return
  local role='{"indices": [{"names": ["filinglake-*"], "privileges": ["read", "write", "manage"]}]}'
  local key
  key=$("${request[@]}" --cacert tls.crt --user "elastic:$ELASTIC_PASSWORD" \
    --json "{\"name\": \"filinglake\", \"role_descriptors\": {\"lake\": $role}}" \
    "$ELASTICSEARCH_URL/_security/api_key?filter_path=encoded" | cut -d '"' -f 4)
  printf '[index]\napi_key = "%s"\n' "$key" >filinglake.toml
}

case ${1:-} in
secrets) secrets ;;
access) access ;;
*) echo "Usage: $0 secrets|access" >&2; exit 2 ;;
esac
