#!/usr/bin/env bash
# Archives what //:install writes, in the folder argot-VERSION. The same tree gives the same bytes.
# usage: package.sh INSTALLER TARBALL
set -euo pipefail

installer=$PWD/$1
staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT

(cd "$installer.runfiles/argot" && "$installer" "$staging/tree" >/dev/null)
folder=$("$staging/tree/bin/argotc" -version)
folder=argot-${folder##* }
mv "$staging/tree" "$staging/$folder"
tar --create --directory "$staging" --sort=name --mtime=2000-01-01Z --owner=0 --group=0 \
  --numeric-owner --mode=go=u-w "$folder" | gzip --no-name >"$2"
