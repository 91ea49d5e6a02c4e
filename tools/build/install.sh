#!/usr/bin/env bash
# Writes a tree that needs neither the checkout nor the environment, and that can be moved.
# It runs among Bazel's runfiles: tools/bazel run //:install -- PREFIX
set -euo pipefail

if (($# != 1)) || [[ $1 == -* || -z $1 ]]; then
  echo "usage: tools/bazel run //:install -- PREFIX" >&2
  exit 2
fi
prefix=$1
[[ $prefix == /* ]] || prefix=${BUILD_WORKING_DIRECTORY:-$PWD}/$prefix

install=$(command -pv install) # Not this script, which has the same name.
patchelf=../patchelf/bin/patchelf
strip=../llvm/bin/llvm-strip
libraries=$("$patchelf" --print-rpath tools/argotc)
# The plugins open these at run time. Vendors' drivers come with the machine.
opened_libraries=(libSPIRV-Tools.so libSPIRV-Tools-opt.so libvulkan.so.1)
# The packages that NOTICE lists, whose licence files tools/env keeps.
licenses=$libraries/../../licenses
bundled=(cli11 cuda-nvvm-tools libabseil libpng libvulkan-loader lld llvmdev nlohmann_json
  rocm-device-libs spirv-headers spirv-tools tbb zlib zstd-static)

# Copies the environment's libraries among those named, and all that they need. Each finds the
# others in its own folder.
declare -A seen
binaries=()
add_libraries() {
  local name
  for name; do
    [[ -z ${seen[$name]:-} && -e $libraries/$name ]] || continue
    seen[$name]=1
    "$install" -m 755 "$libraries/$name" "$prefix/lib/$name"
    "$strip" --strip-debug "$prefix/lib/$name"
    binaries+=("$prefix/lib/$name")
    add_needed "$libraries/$name"
  done
}

add_needed() {
  local needed
  mapfile -t needed < <("$patchelf" --print-needed "$1")
  add_libraries "${needed[@]}"
}

add_binary() {
  local file=$1 folder=$2 search_path=$3
  local copy=$prefix/$folder/${file##*/}
  "$install" -m 755 "$file" "$copy"
  "$strip" "$copy"
  "$patchelf" --set-rpath "$search_path" "$copy"
  binaries+=("$copy")
  add_needed "$file"
}

add_build_files() {
  local folder=$1 file version
  version=$(tools/argotc -version)
  for file in "${@:2}"; do
    sed "s/@VERSION@/${version##* }/" "$file" >"$prefix/$folder/${file##*/}"
  done
}

add_notices() {
  local folder=$prefix/share/doc/argot package
  "$install" -D -m 644 -t "$folder" LICENSE NOTICE
  "$install" -D -m 644 -t "$folder/licenses/gcc" "$licenses/binutils/COPYING3" \
    "$libraries/../share/licenses/libstdc++/RUNTIME.LIBRARY.EXCEPTION"
  for package in "${bundled[@]}"; do
    cp -RLT --no-preserve=mode "$licenses/$package" "$folder/licenses/$package"
  done
}

mkdir -p "$prefix"/{bin,lib/{argot,cmake/Argot,pkgconfig},include/argot}
for tool in tools/argot*; do
  add_binary "$tool" bin "\$ORIGIN/../lib"
done
for plugin in lib/argot/*; do
  add_binary "$plugin" lib/argot "\$ORIGIN/.."
done
for library in runtime/api/libargot.so backends/cpu/launch/libargot-cpu.so; do
  add_binary "$library" lib "\$ORIGIN"
done
add_libraries "${opened_libraries[@]}"
../python/bin/python3 -B tools/build/private_runtime.py "${binaries[@]}"
find . -path '*/include/argot/*' -exec "$install" -m 644 -t "$prefix/include/argot" {} +
add_build_files lib/cmake/Argot tools/build/installed/cmake/*
add_build_files lib/pkgconfig tools/build/installed/pkgconfig/*
add_notices
echo "Installed Argot in $prefix"
