#!/usr/bin/env bash
# Runs the services that the tests use, on loopback and without Docker.
#
#   infra/services.sh start|stop|env [elasticsearch|s3|compose|llama|strict-elasticsearch]...
#
# start  installs what is missing and waits until the service answers.
# stop   ends the service and deletes its data.
# env    prints the variables that lead the tests to it: eval "$(infra/services.sh env)"
#
# The default is the first four. compose and llama are only installed: the tests run them, to
# validate compose.yaml and to serve a small language model.
# strict-elasticsearch demands TLS and credentials and is easy to overload; the tests that need
# it start one of their own.
#
# FILINGLAKE_SERVICES             folder for programs and data (default: .services)
# FILINGLAKE_ELASTICSEARCH_PORT   default 19200; the next port is used too
# FILINGLAKE_S3_PORT              default 18333; so are the next three, and each plus 10000
set -euo pipefail

ELASTICSEARCH_VERSION=${FILINGLAKE_ELASTICSEARCH_VERSION:-8.19.21}
ELASTICSEARCH_PORT=${FILINGLAKE_ELASTICSEARCH_PORT:-19200}
S3_PORT=${FILINGLAKE_S3_PORT:-18333}
START_SECONDS=300

fail() { echo "services.sh: $*" >&2; exit 1; }
need() { command -v "$1" >/dev/null || fail "$1 is not installed. Install it and run this again."; }

# Elasticsearch refuses to run as root.
unprivileged=()
if ((EUID == 0)); then unprivileged=(setpriv --reuid=65534 --regid=65534 --clear-groups); fi

checkout=$(cd "$(dirname "$0")/.." && pwd)
if [[ -n ${FILINGLAKE_SERVICES:-} ]]; then
  home=$FILINGLAKE_SERVICES
elif "${unprivileged[@]}" test -x "$checkout"; then
  home=$checkout/.services
else
  home=/var/cache/filinglake-services
fi
mkdir -p "$home"
home=$(cd "$home" && pwd)

conda_install() { # folder, package, a program that it brings
  [[ -x $1/bin/$3 ]] && return
  need micromamba
  rm -rf "$1"
  micromamba create --yes --quiet --prefix "$1" --channel conda-forge "$2" >&2
}

find_java() {
  local jdk
  for jdk in "${JAVA_HOME:-}" /usr/lib/jvm/*; do
    if grep -qsE '^JAVA_VERSION="2[1-5]' "$jdk/release" &&
      "${unprivileged[@]}" test -x "$jdk/bin/javac"; then
      echo "$jdk"
      return
    fi
  done
  conda_install "$home/jdk" 'openjdk>=21,<26' java
  echo "$home/jdk/lib/jvm"
}

write_secret() { [[ -f $1 ]] || od -An -N16 -tx1 /dev/urandom | tr -d ' \n' >"$1"; }

is_running() {
  local pid
  pid=$(cat "$run/pid" 2>/dev/null) || return 1
  # A process id is reused, so the process must also name this service's folder.
  [[ $(ps -ww -o args= -p "$pid") == *"$run"* ]]
}

wait_for() {
  local deadline=$((SECONDS + START_SECONDS))
  until curl --silent --fail --noproxy '*' --max-time 10 --output /dev/null "$@"; do
    if ! kill -0 "$server" 2>/dev/null || ((SECONDS > deadline)); then
      tail -n 20 "$run/log" >&2
      fail "$service did not start. Its log is $run/log."
    fi
    sleep 0.5
  done
}

start_elasticsearch() {
  local zip=$home/elasticsearch-$ELASTICSEARCH_VERSION.zip program=$run/program
  if [[ ! -f $zip ]]; then
    need mvn
    (cd "$home" && mvn --quiet --batch-mode dependency:copy -DoutputDirectory=. \
      "-Dartifact=org.elasticsearch.distribution.integ-test-zip:elasticsearch:$ELASTICSEARCH_VERSION:zip" >&2)
  fi
  ES_JAVA_HOME=$(find_java)
  export ES_JAVA_HOME ES_JAVA_OPTS="-Xms768m -Xmx768m" ES_TMPDIR=$run/tmp
  if [[ ! -d $program ]]; then
    need unzip
    unzip -qo "$zip" -d "$run"
    mv "$run/elasticsearch-$ELASTICSEARCH_VERSION" "$program"
    mkdir -p "$ES_TMPDIR"
    cat >"$program/config/elasticsearch.yml" <<YAML
discovery.type: single-node
network.host: 127.0.0.1
http.port: $ELASTICSEARCH_PORT
transport.port: $((ELASTICSEARCH_PORT + 1))
cluster.routing.allocation.disk.threshold_enabled: false
xpack.license.self_generated.type: basic
xpack.security.autoconfiguration.enabled: false
xpack.security.enabled: $([[ $service == strict-* ]] && echo true || echo false)
YAML
    if [[ $service == strict-* ]]; then make_strict "$program"; fi
    if ((EUID == 0)); then chown -R 65534:65534 "$run"; fi
  fi
  "${unprivileged[@]}" test -w "$run" ||
    fail "The user nobody cannot reach $run. Set FILINGLAKE_SERVICES to a folder that it can."
  (cd "$run" && exec setsid "${unprivileged[@]}" "$program/bin/elasticsearch" --pidfile "$run/pid") \
    </dev/null >"$run/log" 2>&1 &
  server=$!
  local health="127.0.0.1:$ELASTICSEARCH_PORT/_cluster/health?wait_for_status=yellow&timeout=5s"
  if [[ $service == strict-* ]]; then
    wait_for --cacert "$program/config/tls.crt" --user "elastic:$(<"$run/secret")" "https://$health"
  else
    wait_for "http://$health"
  fi
}

make_strict() {
  need openssl
  openssl req -x509 -newkey rsa:2048 -nodes -days 30 -subj /CN=127.0.0.1 \
    -addext subjectAltName=IP:127.0.0.1 -keyout "$1/config/tls.key" -out "$1/config/tls.crt" 2>/dev/null
  write_secret "$run/secret"
  "$1/bin/elasticsearch-keystore" add --stdin --force bootstrap.password <"$run/secret" >/dev/null 2>&1
  cat >>"$1/config/elasticsearch.yml" <<YAML
xpack.security.http.ssl: {enabled: true, key: tls.key, certificate: tls.crt}
thread_pool.write: {size: 1, queue_size: 2}
YAML
  local plugin=$1/plugins/security-analysis
  "$ES_JAVA_HOME/bin/javac" -proc:none -cp "$1/lib/*" -d "$run/classes" "$checkout/infra/SecurityAnalysis.java"
  mkdir -p "$plugin"
  "$ES_JAVA_HOME/bin/jar" --create --file "$plugin/plugin.jar" -C "$run/classes" .
  printf '%s\n' name=security-analysis description=test version=1 classname=SecurityAnalysis \
    java.version=21 "elasticsearch.version=$ELASTICSEARCH_VERSION" >"$plugin/plugin-descriptor.properties"
}

start_s3() {
  conda_install "$home/seaweedfs" seaweedfs weed
  write_secret "$run/secret"
  (cd "$run" && AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=$(<"$run/secret") \
    exec setsid "$home/seaweedfs/bin/weed" server -dir="$run" -ip=127.0.0.1 -ip.bind=127.0.0.1 \
    -master.port=$((S3_PORT + 1)) -volume.port=$((S3_PORT + 2)) -filer.port=$((S3_PORT + 3)) \
    -master.telemetry=false -master.raftHashicorp -master.volumeSizeLimitMB=1024 -volume.max=100 \
    -volume.preStopSeconds=0 -s3 -s3.port="$S3_PORT" -s3.port.iceberg=0) </dev/null >"$run/log" 2>&1 &
  server=$!
  echo "$server" >"$run/pid"
  local signed=(--aws-sigv4 aws:amz:us-east-1:s3 --user "test:$(<"$run/secret")"
    --header x-amz-content-sha256:UNSIGNED-PAYLOAD --request PUT)
  wait_for "http://127.0.0.1:$S3_PORT/healthz"
  [[ -f $run/has-bucket ]] || wait_for "${signed[@]}" "http://127.0.0.1:$S3_PORT/lakes"
  touch "$run/has-bucket"
  wait_for "${signed[@]}" --data ready "http://127.0.0.1:$S3_PORT/lakes/ready"
}

stop() {
  if is_running; then
    # Its data is about to go, so there is nothing to shut down for.
    kill -9 "$(<"$run/pid")"
    while is_running; do sleep 0.1; done
  fi
  rm -rf "$run"
}

print_env() {
  is_running || fail "$service is not running. Run: $0 start $service"
  case $service in
  elasticsearch) echo "export FILINGLAKE_TEST_ELASTICSEARCH=http://127.0.0.1:$ELASTICSEARCH_PORT" ;;
  s3) echo "export FILINGLAKE_TEST_S3=http://test:$(<"$run/secret")@127.0.0.1:$S3_PORT/lakes" ;;
  *) printf 'export FILINGLAKE_TEST_STRICT_ELASTICSEARCH=%q\n' "$run" ;;
  esac
}

program() { # package, program, variable
  case $action in
  start) conda_install "$home/$service" "$1" "$2" ;;
  env) printf 'export %s=%q\n' "$3" "$home/$service/bin/$2" ;;
  esac
}

usage() {
  echo "Usage: $0 start|stop|env [elasticsearch|s3|compose|llama|strict-elasticsearch]..." >&2
  exit 2
}

action=${1:-}
[[ $action =~ ^(start|stop|env)$ ]] || usage
shift
(($#)) || set -- elasticsearch s3 compose llama
need ps
for service; do
  case $service in
  elasticsearch | strict-elasticsearch) run=$home/run/$service-$ELASTICSEARCH_PORT ;;
  s3) run=$home/run/$service-$S3_PORT ;;
  compose) program docker-compose docker-compose FILINGLAKE_TEST_COMPOSE; continue ;;
  llama) program llama.cpp llama-server FILINGLAKE_TEST_LLAMA_SERVER; continue ;;
  *) usage ;;
  esac
  case $action in
  start) need curl; is_running || { mkdir -p "$run"; "start_${service#strict-}"; } ;;
  stop) stop ;;
  env) print_env ;;
  esac
done
