#!/usr/bin/env bash
# It runs among Bazel's runfiles: tools/bazel run //bench:gpu -- -help
set -euo pipefail

twins=$(bench/gpu/compile_twins.sh)
export ARGOT_PLUGIN_PATH=$PWD/backends/ptx:$PWD/backends/amdgpu:$PWD/backends/spirv
unset VK_ADD_DRIVER_FILES # Lavapipe is no GPU.
exec bench/gpu/race -twins "$twins" "$@"
