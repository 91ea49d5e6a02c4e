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

# Copies the environment's libraries among those named, and all that they need. Each finds the
# others in its own folder.
declare -A seen
add_libraries() {
  local name
  for name; do
    [[ -z ${seen[$name]:-} && -e $libraries/$name ]] || continue
    seen[$name]=1
    "$install" -m 755 "$libraries/$name" "$prefix/lib/$name"
    "$strip" --strip-debug "$prefix/lib/$name"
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
  add_needed "$file"
}

mkdir -p "$prefix"/{bin,lib/argot,include/argot}
for tool in argotc argot-run argot-bench; do
  add_binary "tools/$tool" bin "\$ORIGIN/../lib"
done
for plugin in lib/argot/*; do
  add_binary "$plugin" lib/argot "\$ORIGIN/.."
done
add_binary backends/cpu/launch/libargot-cpu.so lib "\$ORIGIN"
add_libraries "${opened_libraries[@]}"
find . -path '*/include/argot/*' -exec "$install" -m 644 -t "$prefix/include/argot" {} +
echo "Installed Argot in $prefix"
