#!/usr/bin/env bash
# Validates docker-compose.yml with Compose itself, which needs no Docker engine for it.
# Without Compose it says that it skipped the check, or fails if REQUIRE_COMPOSE is set.
set -euo pipefail

for compose in "docker compose" docker-compose; do
  version=$($compose version --short 2>/dev/null) || continue
  if [[ ${version#v} == 1.* ]]; then continue; fi # predates the Compose Specification
  $compose --file docker-compose.yml config --quiet
  echo "docker-compose.yml is valid, says Compose $version."
  exit
done

if [[ -n ${REQUIRE_COMPOSE:-} ]]; then
  echo "Cannot validate docker-compose.yml: install Docker Compose 2 or later." >&2
  exit 1
fi
echo "SKIPPED: docker-compose.yml was not validated, as Docker Compose 2 or later is not installed."
