#!/usr/bin/env bash
# Runs a test of --config=asan.
set -euo pipefail

# The prebuilt LLVM is not instrumented, so its inline allocator must not poison memory.
export ASAN_OPTIONS=allow_user_poisoning=0
LSAN_OPTIONS=suppressions=$(readlink -f "$TEST_SRCDIR/$TEST_WORKSPACE/tools/dev/leaks.supp")
export LSAN_OPTIONS=$LSAN_OPTIONS:print_suppressions=0
exec "$@"
