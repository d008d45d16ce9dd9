#!/usr/bin/env bash
# Writes random passwords for compose.yaml into .env beside it, or into the given file.
set -euo pipefail

file=${1:-$(dirname "$0")/.env}
if [[ -e $file ]]; then
  echo "$file exists already. The services' volumes keep its passwords, so it is left as it is." >&2
  exit 1
fi
umask 077
for name in POSTGRES_PASSWORD ELASTIC_PASSWORD S3_ACCESS_KEY S3_SECRET_KEY; do
  echo "$name=$(od -An -N20 -tx1 /dev/urandom | tr -d ' \n')"
done >"$file"
