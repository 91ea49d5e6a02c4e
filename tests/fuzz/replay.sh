#!/usr/bin/env bash
# Runs a parser's seeds through its fuzzer, once each.
set -euo pipefail
exec tests/fuzz/fuzz "$1" "$TEST_TMPDIR/corpus" -runs=0
