# shellcheck shell=bash
# Functions that the scripts share.

# An option for CMake with which cuship's own builds use ccache. Its depend mode runs no preprocessor on a miss.
# shellcheck disable=SC2034  # The scripts that source this file use it.
through_ccache='-DCMAKE_CXX_COMPILER_LAUNCHER=env;CCACHE_DEPEND=1;ccache'

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# apt_install PACKAGE... installs those that are missing. $apt_options go to apt-get.
apt_options=()
apt_install() {
  local missing=() package
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get "${apt_options[@]}" update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get "${apt_options[@]}" install -y -qq --no-install-recommends \
    "${missing[@]}" >/dev/null
}

# Prints the first of micromamba, mamba and conda that is installed.
conda_program() {
  command -v micromamba || command -v mamba || command -v conda
}
