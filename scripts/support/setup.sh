# shellcheck shell=bash
# Set-up shared by the scripts. Nothing here changes the working directory, so a caller's relative
# paths hold, and all progress goes to stderr, so stdout is the program's alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(realpath -m "${PIVLET_BUILD_DIR:-$root/build}" 2>/dev/null || echo "$root/build")
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

# Debian's names. In PACKAGE:COMMAND, the command will do, wherever it came from.
# shellcheck disable=SC2034
{
  tool_packages=(g++:c++ cmake:cmake ninja-build:ninja)
  reader_packages=(libutfcpp-dev nlohmann-json3-dev python3-pip:pip3)
  example_packages=("${reader_packages[@]}" libcli11-dev libnanoflann-dev git:git)
  test_packages=(doctest-dev libdlpack-dev liblapacke-dev libtmglib-dev python3-numpy
    libeigen3-dev libglm-dev libopenmpi-dev openmpi-bin)
  benchmark_packages=("${reader_packages[@]}" libbenchmark-dev libeigen3-dev libglm-dev libgfortran5)
}

say() { printf 'pivlet: %s\n' "$*" >&2; }
fail() { say "$*"; exit 2; }
has_command() { command -v "$1" >/dev/null; }

is_present() {
  if [[ $1 == *:* ]]; then
    has_command "${1#*:}"
  else
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
  fi
}

# Installs those of the packages that are missing. Without apt, CMake fetches the libraries.
install_packages() {
  has_command apt-get || return 0
  local package missing=() as_root=(env DEBIAN_FRONTEND=noninteractive)
  for package in "$@"; do
    is_present "$package" || missing+=("${package%:*}")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! has_command sudo; then
      say "missing, and there is no sudo to install them with: ${missing[*]}"
      return 0
    fi
    as_root=(sudo "${as_root[@]}")
  fi
  say "installing with apt-get: ${missing[*]}"
  # One unreachable source fails the update, though the packages may come from another.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2 ||
    fail "could not install: ${missing[*]}"
}

install_every_package() {
  install_packages "${tool_packages[@]}" "${example_packages[@]}" "${test_packages[@]}" \
    "${benchmark_packages[@]}"
}

install_venv_module() { python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv; }

# Puts Debian's OpenBLAS into the build folder, for the benchmarks alone. Installing it would make it
# the whole system's LAPACK, and so the tests' reference. Its serial build is not thread-safe.
unpack_openblas() {
  local package=libopenblas0-pthread folder=$build/_deps/debian-openblas download
  if ! has_command apt-get || is_present $package || [[ -d $folder ]]; then
    return 0
  fi
  say "unpacking $package into $folder"
  mkdir -p "$build/_deps"
  download=$(mktemp -d "$folder.XXXXXX")
  if (cd "$download" && apt-get download -qq $package 2>/dev/null && dpkg-deb -x ./*.deb files); then
    mv "$download/files" "$folder"
  else
    say "could not download $package; apt-get update may help"
  fi
  rm -rf "$download"
}

# configure [CMAKE_OPTIONS]: shows only what pivlet found or skipped, unless CMake fails.
configure() {
  has_command cmake || fail "CMake 3.22 or later is needed"
  local log options=(-S "$root" -B "$build" "$@")
  if [[ ! -f $build/CMakeCache.txt ]] && has_command ninja; then
    options+=(-G Ninja)
  fi
  if ! log=$(cmake "${options[@]}" 2>&1); then
    printf '%s\n' "$log" >&2
    fail "could not configure $build"
  fi
  sed -n 's/^-- pivlet:/pivlet:/p' <<<"$log" >&2
}

# configure_only PART [CMAKE_OPTIONS]: turns one part on. In a new folder, the others start off.
configure_only() {
  local options=()
  if [[ ! -f $build/CMakeCache.txt ]]; then
    options=(-DPIVLET_BUILD_{TESTS,EXAMPLES,BENCHMARKS}"=OFF")
  fi
  configure ${options[@]+"${options[@]}"} "-DPIVLET_BUILD_$1=ON" "${@:2}"
}

# configure_everything [CMAKE_OPTIONS]: the benchmarks are built to be checked, not timed.
configure_everything() {
  install_every_package
  unpack_openblas
  configure -DPIVLET_BUILD_{TESTS,EXAMPLES,BENCHMARKS}"=ON" -DPIVLET_QUICK_BENCHMARKS=ON "$@"
}

# Huge pages and a larger cache of freed blocks save the compilers and clang-tidy about a sixth of
# their time.
with_quick_malloc() {
  local tunables=glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=2000:glibc.malloc.top_pad=0x10000000
  GLIBC_TUNABLES=$tunables${GLIBC_TUNABLES:+:$GLIBC_TUNABLES} "$@"
}

build_targets() {
  with_quick_malloc cmake --build "$build" --parallel "$jobs" --target "$@" >&2 ||
    fail "the build failed"
}
