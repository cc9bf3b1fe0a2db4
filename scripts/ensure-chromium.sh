#!/bin/sh
# The browser tests drive the system's Chromium. Install it where apt can.
set -eu

for name in chromium chromium-browser google-chrome; do
    command -v "$name" >/dev/null && exit 0
done

if ! command -v apt-get >/dev/null; then
    echo "The browser tests need Chromium. Install it, put it on PATH, and run this again." >&2
    exit 1
fi

[ "$(id -u)" = 0 ] && as_root="" || as_root=sudo
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends chromium
