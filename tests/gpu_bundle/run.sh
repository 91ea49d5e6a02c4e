#!/usr/bin/env bash
# Tests each target that has a device here against the interpreter, and then times it.
#
#   run [test]
#   run bench [FLAG...]    The flags of `bin/gpu-bench -help`.
#
# With no argument it does both. It fails if a test does, or if there is no device.
set -uo pipefail
cd "$(dirname "$(readlink -f "$0")")" || exit

mode=${1:-both}
if [[ $mode != @(both|test|bench) ]]; then
  echo "usage: run [test | bench [FLAG...]]" >&2
  exit 2
fi

listing=$(bin/argotc -list-targets) || exit
echo "$listing"
targets=()
while read -r first second _; do
  [[ $first != *: ]] && target=$first
  [[ $first == device: && $second != none: ]] && targets+=("$target")
done <<<"$listing"

failures=()
((${#targets[@]} > 0)) || failures+=("no target has a device")

if [[ $mode != bench ]]; then
  mapfile -t cases <cases.txt
  for target in "${targets[@]}"; do
    # A fault ends a CUDA context for good, so each file gets a process of its own.
    for file in "${cases[@]}"; do
      echo "== $target: $file"
      bin/kernel-test --gtest_brief=1 --target="$target" --ask-wave-size "$file" ||
        failures+=("$target: $file")
    done
  done
fi

if [[ $mode != test ]]; then
  cat twins/version
  list=${targets[*]}
  bin/gpu-bench -twins twins -target "${list// /,}" "${@:2}" || failures+=("the benchmark")
fi

for failure in "${failures[@]}"; do echo "FAILED: $failure"; done
((${#failures[@]} == 0)) && echo "All passed on: ${targets[*]}"
