#!/usr/bin/env bash
# Runs a test of --config=asan.
set -euo pipefail

# The prebuilt LLVM is not instrumented, so its inline allocator must not poison memory.
export ASAN_OPTIONS=allow_user_poisoning=0:${ASAN_OPTIONS-}
LSAN_OPTIONS=suppressions=$(readlink -f "$TEST_SRCDIR/$TEST_WORKSPACE/tools/dev/leaks.supp")
export LSAN_OPTIONS=$LSAN_OPTIONS:print_suppressions=0

# Python has no sanitizer of its own, and leaves its objects unfreed when it exits.
if [[ -n ${LOADS_ARGOT_INTO_PYTHON-} ]]; then
  ASAN_OPTIONS+=:detect_leaks=0:alloc_dealloc_mismatch=0
  runtime=$("$TEST_SRCDIR/llvm/bin/clang" -print-file-name=libclang_rt.asan-x86_64.so)
  export LD_PRELOAD="$runtime libstdc++.so.6"
fi
exec "$@"
