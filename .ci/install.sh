#!/usr/bin/env bash
# Installs, with apt or Homebrew, those of the tests' programs that are missing.
# Run it as `make programs`, which knows where they hide from the path.
set -euo pipefail

missing=() apt=() brew=()

# need NAME APT_PACKAGE BREW_PACKAGE COMMAND...: any one of the commands will do.
need() {
  local command
  for command in "${@:4}"; do
    if command -v "$command" >/dev/null; then return; fi
  done
  missing+=("$1") apt+=("$2") brew+=("$3")
}

need Redis redis-server redis redis-server
need PostgreSQL postgresql postgresql@17 initdb
need PgBouncer pgbouncer pgbouncer pgbouncer
need MariaDB mariadb-server-core mariadb mariadbd
need "the client programs of MariaDB" mariadb-client-core mariadb my_print_defaults
need nginx nginx nginx nginx
need promtool prometheus prometheus promtool
need Chromium chromium-headless-shell chromium "${CHROMIUM:-chromium}" chromium-browser google-chrome \
  "/Applications/Chromium.app/Contents/MacOS/Chromium" "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
need LibreOffice libreoffice-calc-nogui libreoffice soffice
need Firefox firefox-esr firefox "${FIREFOX:-firefox-esr}" firefox "/Applications/Firefox.app/Contents/MacOS/firefox"
need Node.js nodejs node node
need npm npm node npm
need wrk wrk wrk wrk
need ps procps procps ps
need "a C compiler (for the race detector)" build-essential gcc cc

if ((${#missing[@]} == 0)); then exit; fi
echo "The tests need these programs, which are missing:"
printf '  %s\n' "${missing[@]}"

if command -v apt-get >/dev/null; then
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  if ((EUID != 0)); then as_root=(sudo "${as_root[@]}"); fi
  echo "Installing them with: ${as_root[*]} apt-get install ${apt[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${apt[@]}"
elif command -v brew >/dev/null; then
  echo "Installing them with: brew install ${brew[*]}"
  brew install "${brew[@]}"
else
  echo "Found neither apt nor Homebrew. Install them, then run make test again." >&2
  exit 1
fi
