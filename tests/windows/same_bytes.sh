#!/usr/bin/env bash
# same_bytes.sh LINUX-CUSHIP WINDOWS-CUSHIP packs two folders with both, and compares the archives.
set -euo pipefail
linux=$(realpath "$1")
windows=$(realpath "$2")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

deep=in/$(printf 'd%.0s' {1..120}) # Too long for a tar header.
mkdir -p in/bin "in/Zoë 计算" in/hollow "$deep"
head -c 5000000 "$(command -v cmake)" >in/bin/large.dll # Several blocks, for the parallel compressor.
seq 100000 >"in/Zoë 计算/计.txt"
printf 'a\r\nb\n\032c' >"$deep/line ends"
touch in/empty

"$linux" pack in --threads 1 -o linux.zip -o linux.tar.gz -o linux.tar >/dev/null
wine "$windows" pack in --threads 3 -o windows.zip -o windows.tar.gz -o windows.tar -o windows.tar.zst >/dev/null
for format in zip tar.gz tar; do cmp "linux.$format" "windows.$format"; done
# The two builds have different versions of zstd.
zstd -dc --long=31 windows.tar.zst | cmp - linux.tar

mkdir real && cp "$(winepath --unix "$CUSHIP_TEST_CUDA_DLL")" real
"$linux" pack real --gpus 8.9 -o linux-ada.tar >/dev/null
wine "$windows" pack real --gpus 8.9 -o windows-ada.tar >/dev/null
cmp linux-ada.tar windows-ada.tar
[[ $(wine "$windows" size windows-ada.tar --json | grep '"image":' | tr -d ' \r') == '"image":"sm_89",' ]]
