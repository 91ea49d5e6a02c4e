#!/usr/bin/env bash
# Compiles twins.cu to PTX for each generation, if that is not yet done, and prints the folder. The
# compiler is $NVCC, or else the machine's. Without one, the folder is empty.
set -euo pipefail

# The environment's own nvcc has no headers.
PATH=${PATH//"$ARGOT_BUILD_ENV/tools/bin:"/}
nvcc=${NVCC:-$(type -P nvcc || echo /usr/local/cuda/bin/nvcc)}
version=$("$nvcc" --version 2>/dev/null | grep release) || true
source=bench/gpu/twins.cu
folder=$ARGOT_BUILD_CACHE/cuda-twins-$(cat "$0" $source - <<<"$version" | sha256sum | cut -c1-12)
mkdir -p "$folder"
echo "nvcc: ${version:-missing}" | tee "$folder/version" >&2

for architecture in sm_75 sm_80 sm_90 sm_100 sm_120; do
  ptx=$folder/$architecture.ptx
  [[ -n $version && ! -e $ptx ]] || continue
  # An older toolkit lacks the newer generations.
  if "$nvcc" -O3 -ptx -arch $architecture $source -o "$ptx.$$" >&2; then
    mv "$ptx.$$" "$ptx"
  fi
done
echo "$folder"
