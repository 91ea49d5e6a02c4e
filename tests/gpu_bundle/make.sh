#!/usr/bin/env bash
# Packs the tests and the benchmark for a machine with a GPU, and nothing else but glibc and bash.
# It runs among Bazel's runfiles: tools/bazel run //tests/gpu_bundle -- FILE.tar.gz [nvidia|amd]
set -euo pipefail

case $#:${2:-nvidia}:${1:--} in
  [12]:nvidia:[!-]*) unused=(amdgpu cpu) ;;
  [12]:amd:[!-]*) unused=(ptx cpu) ;;
  *)
    echo "usage: tools/bazel run //tests/gpu_bundle -- FILE.tar.gz [nvidia|amd]" >&2
    exit 2
    ;;
esac
output=$1
[[ $output == /* ]] || output=${BUILD_WORKING_DIRECTORY:-$PWD}/$output

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
root=$staging/argot-gpu
patchelf=../patchelf/bin/patchelf
strip=../llvm/bin/llvm-strip

./install "$root" >/dev/null
for target in "${unused[@]}"; do rm "$root/lib/argot/argot-$target.so"; done

# Adds a program, and those of the environment's libraries that the installed tree lacks.
add_program() {
  local file=$1 copy=$root/bin/$2 libraries name path
  "$strip" "$file" -o "$copy"
  chmod 755 "$copy"
  "$patchelf" --set-rpath "\$ORIGIN/../lib" "$copy"
  libraries=$(ldd "$file")
  while read -r name _ path _; do
    [[ $path != "$ARGOT_BUILD_ENV"/* || -e $root/lib/$name ]] ||
      "$strip" --strip-debug "$path" -o "$root/lib/$name"
  done <<<"$libraries"
}
add_program tests/gpu_bundle/kernel-test kernel-test
add_program bench/gpu/race gpu-bench
cp -RL --no-preserve=mode "$ARGOT_BUILD_ENV/licenses/gtest" "$root/share/doc/argot/licenses/"

read -ra cases <<<"${CASES:?}"
cp -L --parents --no-preserve=mode "${cases[@]}" bench/cpu/kernels/* "$root"
printf '%s\n' "${cases[@]}" >"$root/cases.txt"
cp -R "$(bench/gpu/compile_twins.sh)" "$root/twins"
cp -L tests/gpu_bundle/run.sh "$root/run"

tar --create --gzip --file "$staging/bundle" --directory "$staging" --owner=0 --group=0 argot-gpu
mv "$staging/bundle" "$output"
echo "Wrote $output ($(($(stat -c %s "$output") / 1000000)) MB). Unpack it, and start argot-gpu/run."
