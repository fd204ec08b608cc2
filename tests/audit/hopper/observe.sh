#!/bin/bash
# usage: observe.sh FOLDER
# On a machine with a GPU: builds each row of observed.tsv into FOLDER, runs it, and prints the table anew.
set -uo pipefail
here=$(dirname "$0")
mkdir -p "$1"
mapfile -t rows < <(grep -v '^#' "$here/observed.tsv" | cut -f 1-3)

for i in "${!rows[@]}"; do
  IFS=$'\t' read -r kernel helper link <<<"${rows[i]}"
  "$here/build.sh" "$1/$i" "$kernel" "$helper" "$link" &
done
wait

echo "# $(nvidia-smi --query-gpu=name,compute_cap,driver_version --format=csv,noheader); nvcc $(nvcc --version | grep -o 'V[0-9].*')"
printf '# kernel\thelper\tlink\tstatus\t__CUDA_ARCH__ seen (a: the 90a image), or the error\n'
for i in "${!rows[@]}"; do
  status=none
  if seen=$(CUDA_CACHE_DISABLE=1 "$1/$i"); then status=jit; fi
  if CUDA_CACHE_DISABLE=1 CUDA_DISABLE_PTX_JIT=1 "$1/$i" >/dev/null; then status=native; fi
  printf '%s\t%s\t%s\n' "${rows[i]}" "$status" "$seen"
done
