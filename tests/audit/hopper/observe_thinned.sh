#!/bin/bash
# usage: observe_thinned.sh FOLDER CUSHIP
# After observe.sh has built its programs into FOLDER: thins each for this machine's GPU, and requires the same
# output as from the whole, with lazy loading, with eager loading and with no JIT.
set -uo pipefail

outputs() {
  for setting in CUDA_MODULE_LOADING=LAZY CUDA_MODULE_LOADING=EAGER CUDA_DISABLE_PTX_JIT=1; do
    env CUDA_CACHE_DISABLE=1 "$setting" "$1"
  done
}

thinned=0 unchanged=0 refused=0 different=0
for program in "$1"/*; do
  [[ -f $program && -x $program ]] || continue
  work=$(mktemp -d)
  mkdir "$work/whole" && cp "$program" "$work/whole/program"
  if ! "$2" pack "$work/whole" -o "$work/part.tar" --gpus host &>/dev/null; then
    refused=$((refused + 1))
    if "$program" >/dev/null; then echo "$program runs, and was refused" && different=$((different + 1)); fi
  elif tar -xf "$work/part.tar" -C "$work" && cmp -s "$program" "$work/program"; then
    unchanged=$((unchanged + 1))
  else
    thinned=$((thinned + 1))
    diff <(outputs "$program") <(outputs "$work/program") || { echo "$program differs" && different=$((different + 1)); }
  fi
  rm -r "$work"
done
echo "$thinned thinned, $unchanged with nothing to lose, $refused with no code for this GPU; $different different"
((different == 0))
