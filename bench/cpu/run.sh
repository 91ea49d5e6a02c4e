#!/usr/bin/env bash
# Installs the peers and compiles the twins for this machine, if that is not yet done, and then runs
# the benchmark. A peer that can't be had is shown as missing.
# It runs among Bazel's runfiles: tools/bazel run //bench:cpu -- -help
set -euo pipefail

hash_of() { cat "$@" | sha256sum | cut -c1-12; }

peers=$(third_party/environment/install_extra peers) ||
  echo "warning: the peers could not be installed" >&2

compile_ispc() {
  local lanes=$1 isa=avx2
  grep -qw avx512vl /proc/cpuinfo && isa=avx512skx
  # ISPC's 64-bit addressing would cost it time, and no case needs it.
  "$peers/bin/ispc" -O3 --pic --wno-perf --addressing=32 --opt=disable-assertions \
    --target="$isa-i32x$lanes" bench/cpu/twins/kernels.ispc -o "$twins/ispc-$lanes.o" &&
    clang -shared -fuse-ld=lld "$twins/ispc-$lanes.o" -o "$twins/ispc-$lanes.so"
}

# As in Argot's default mode, it may fuse but not reassociate. glibc supplies the vector maths.
compile_openmp() {
  clang++ -std=c++20 -O3 -march=native -mprefer-vector-width=512 -ffp-contract=fast \
    -fno-math-errno -fveclib=libmvec -fopenmp -fPIC -shared -fuse-ld=lld \
    -Wl,-rpath,"$ARGOT_BUILD_ENV/tools/lib" bench/cpu/twins/kernels.cc -lmvec -o "$twins/openmp.so"
}

twins=$peers-twins-$(hash_of "$0" bench/cpu/twins/kernels.{cc,ispc} <(grep -m1 flags /proc/cpuinfo))
mkdir -p "$twins"
(
  flock 9
  for lanes in 8 16; do
    [[ -e $twins/ispc-$lanes.so ]] || compile_ispc "$lanes" || true
  done
  [[ -e $twins/openmp.so ]] || compile_openmp || true
) 9>"$peers.lock" >&2

[[ -e $peers/complete ]] && "$peers/bin/ispc" --version | sed -n 1p
export ARGOT_PLUGIN_PATH=$PWD/backends/cpu:$PWD/backends/spirv
export VK_DRIVER_FILES=$ARGOT_BUILD_ENV/lavapipe/share/vulkan/icd.d
exec bench/cpu/race -peers "$peers" -twins "$twins" "$@"
