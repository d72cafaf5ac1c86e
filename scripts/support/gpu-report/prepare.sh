# shellcheck shell=bash disable=SC2154 # scripts/gpu-report sets the folders.
# Gathers all that the GPU tests and benchmarks need beyond the toolkit into one folder.

readonly size_limit=40000000
readonly mathdx_version=0.5.0.7

record_origin() { printf '%s\n' "$*" >>"$staging/origins.txt"; }

package_version() { dpkg-query --show --showformat='${Package} ${Version}' "$1"; }

# clone_release NAME REPOSITORY_NAME: the release that cmake/dependencies.cmake would fetch.
clone_release() {
  local pattern="REPOSITORY ([^ ]*/$2\.git) (GIT_)?TAG ([^ ]+)"
  [[ $(<"$root/cmake/dependencies.cmake") =~ $pattern ]] || fail "no release of $1 is named"
  git -c advice.detachedHead=false clone --quiet --depth 1 --branch "${BASH_REMATCH[3]}" \
    "${BASH_REMATCH[1]}" "$scratch/$1" || fail "could not get $1, from a package or by git"
  record_origin "$1 ${BASH_REMATCH[3]}"
}

# gather_headers NAME PACKAGE REPOSITORY_NAME PATH: a folder or a file, as in the repository.
gather_headers() {
  local name=$1 package=$2 folder=$4 source=/usr/include/${4##*/}
  if is_present "$package"; then
    record_origin "$(package_version "$package")"
  else
    clone_release "$name" "$3"
    source=$scratch/$name/$folder
  fi
  mkdir -p "$(dirname "$staging/$name/$folder")"
  cp -RLT "$source" "$staging/$name/$folder"
}

# Most systems list no source packages, so this asks the same archives for them, in private lists.
download_debian_source() {
  has_command apt-get || return
  mkdir -p "$scratch/lists/partial" "$scratch/none" "$scratch/$1"
  # shellcheck disable=SC2016 # These are apt's own variables.
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' \
    "Origin: $(. /etc/os-release && echo "${ID^}")" | sort -u >"$scratch/sources.list"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$scratch/sources.list"
    -o "Dir::Etc::SourceParts=$scratch/none" -o "Dir::State::Lists=$scratch/lists"
    -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=)
  (cd "$scratch" && "${apt[@]}" update && "${apt[@]}" source --download-only "$1") \
    >"$scratch/apt.log" 2>&1 || return
  local archive=("$scratch/$1"_*.orig.tar.*z)
  tar -xf "${archive[0]}" -C "$scratch/$1" --strip-components=1 || return
  record_origin "$(basename "${archive[0]%.orig.*}" | tr _ ' ')"
}

gather_google_benchmark() {
  if ! download_debian_source benchmark; then
    rm -rf "$scratch/benchmark"
    clone_release benchmark benchmark
  fi
  mkdir "$staging/benchmark"
  cp -R "$scratch"/benchmark/{CMakeLists.txt,LICENSE,cmake,include,src} "$staging/benchmark"
}

# One object with just the routines that the tests call, and all that those need: about 1 MB.
gather_lapack() {
  local libraries archives routines
  libraries=/usr/lib/$(cc -print-multiarch)
  archives=("$libraries"/{liblapacke.a,libtmglib.a,lapack/liblapack.a,blas/libblas.a}
    "$(cc -print-file-name=libgfortran.a)")
  ls "${archives[@]}" >/dev/null 2>&1 || return
  local quadmath
  quadmath=$(cc -print-file-name=libquadmath.a)
  [[ ! -f $quadmath ]] || archives+=("$quadmath")
  mapfile -t routines < <(grep -rhoE 'LAPACKE_[sdcz][a-z0-9_]+' "$root/tests" | sort -u)
  ld -r -S "${routines[@]/#/--undefined=}" --start-group "${archives[@]}" --end-group \
    -o "$scratch/lapack.o" || return
  mkdir -p "$staging/lapack/include"
  ar rcs "$staging/lapack/liblapacke.a" "$scratch/lapack.o"
  cp /usr/include/lapack*.h "$staging/lapack/include"
  record_origin "$(package_version liblapacke-dev)"
}

gather_fast_matrix_market() {
  python3 -m pip --disable-pip-version-check download --quiet --no-deps \
    --no-binary fast-matrix-market --dest "$scratch/pip" \
    --requirement "$root/cmake/fast-matrix-market.txt" >&2 || fail "could not get fast_matrix_market"
  local archive=("$scratch"/pip/*.tar.gz)
  tar -xf "${archive[0]}" -C "$scratch/pip" --strip-components=1
  mkdir "$staging/fast_matrix_market"
  cp -R "$scratch/pip/fast_matrix_market/include" "$staging/fast_matrix_market"
  record_origin "$(basename "${archive[0]}" .tar.gz | tr - ' ')"
}

gather_mathdx() {
  local package=nvidia-libmathdx-cu$cuda_major
  python3 -m pip --disable-pip-version-check download --quiet --no-deps --only-binary=:all: \
    --dest "$scratch/mathdx" "$package==$mathdx_version" >&2 || return
  (cd "$scratch/mathdx" && cmake -E tar xf ./*.whl) || return
  mkdir -p "$staging"/mathdx/{include,lib}
  cp "$scratch"/mathdx/nvidia/*/include/lib{common,cusolver}dx.h "$staging/mathdx/include"
  cp "$scratch"/mathdx/nvidia/*/lib/libmathdx.so.0 "$staging/mathdx/lib"
  cp "$scratch"/mathdx/*.dist-info/licenses/* "$staging/mathdx"
  record_origin "$package $mathdx_version"
}

gather_dlpack() {
  is_present libdlpack-dev || return
  mkdir "$staging/dlpack"
  cp -R /usr/include/dlpack "$staging/dlpack"
  record_origin "$(package_version libdlpack-dev)"
}

# For a PyTorch that has no pytest beside it. The last two are what Python 3.10 lacks.
gather_pytest() {
  python3 -m pip --disable-pip-version-check download --quiet --only-binary=:all: --platform=any \
    --dest "$staging/wheels" pytest exceptiongroup tomli >&2 || return
  python3 -m pip --disable-pip-version-check download --quiet --only-binary=:all: --no-deps \
    --dest "$staging/wheels" --requirement "$root/tests/pytorch/requirements.txt" >&2 || return
  record_origin "$(basename "$staging"/wheels/pytest-*.whl | cut -d - -f 1,2 | tr - ' ')"
}

prepare() {
  [[ ! -e $offline || -f $offline/origins.txt ]] || fail "$offline exists, and was not prepared"
  install_packages "${tool_packages[@]}" "${example_packages[@]}" doctest-dev libglm-dev \
    libdlpack-dev libnanoflann-dev liblapacke-dev libtmglib-dev liblapack-dev \
    libblas-dev gfortran:gfortran
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  staging=$scratch/prepared
  mkdir "$staging"

  record_origin "pivlet $(describe_commit)"
  gather_headers doctest doctest-dev doctest doctest
  gather_headers glm libglm-dev glm glm
  gather_headers cli11 libcli11-dev CLI11 include/CLI
  gather_headers nlohmann_json nlohmann-json3-dev json include/nlohmann
  gather_headers nanoflann libnanoflann-dev nanoflann include/nanoflann.hpp
  gather_headers utf8cpp libutfcpp-dev utfcpp source/utf8
  gather_fast_matrix_market
  gather_google_benchmark
  gather_lapack || say "no static LAPACK here; the tests that need one will use the GPU machine's"
  gather_mathdx || say "could not download libmathdx; the benchmarks will leave cuSolverDx out"
  gather_dlpack || say "no dlpack.h here; the tensor tests will use the GPU machine's, if it has one"
  gather_pytest || say "could not download pytest; the pytorch stage will need the GPU machine's"
  [[ -z $data ]] || cp -RL "$data" "$staging/data"

  local bytes
  bytes=$(du --summarize --bytes "$staging" | cut -f 1)
  ((bytes < size_limit)) || fail "the folder would hold $bytes bytes; the limit is $size_limit"
  chmod -R u+w "$staging"
  rm -rf "$offline"
  mv "$staging" "$offline"
  say "prepared $offline: $((bytes / 1000000)) MB"
  sed 's/^/  /' "$offline/origins.txt" >&2
}
