#!/bin/bash
# usage: build.sh PROGRAM KERNEL HELPER LINK
# Builds one row of observed.tsv. Each of the last three is a list of A:B, for arch=compute_A,code=B, and nvcc
# flags. With a HELPER of -, the kernel is compiled whole; otherwise with -rdc.
set -euo pipefail
here=$(dirname "$0")

compile() {
  local flags=() word
  for word in $1; do
    if [[ $word == -* ]]; then flags+=("$word"); else flags+=("-gencode=arch=compute_${word%%:*},code=${word#*:}"); fi
  done
  shift
  nvcc -cudart shared "${flags[@]}" "$@"
}

if [[ $3 == - ]]; then
  compile "$2" "$here/kernel.cu" -o "$1"
else
  compile "$2" -dc -DWITH_HELPER "$here/kernel.cu" -o "$1-kernel.o"
  compile "$3" -dc "$here/helper.cu" -o "$1-helper.o"
  compile "$4" "$1-kernel.o" "$1-helper.o" -o "$1"
fi
