# shellcheck shell=bash disable=SC2034,SC2154 # It shares variables with scripts/gpu-report.
# What each stage runs. A stage builds what it needs, so any of them can come first.

run_configure() {
  local name options=(-S "$root" -B "$build" "--graphviz=$build/graph/all"
    -DPIVLET_BUILD_{TESTS,EXAMPLES,BENCHMARKS}"=ON" -DFETCHCONTENT_FULLY_DISCONNECTED=ON
    "-DPIVLET_FORCE_SIMULATOR=$on_simulator" "-DPIVLET_QUICK_BENCHMARKS=$on_simulator"
    "-DPIVLET_TEST_DATA=$data" -DPIVLET_TESTS=wide)
  # If it was prepared, configuring fails unless it can be used.
  local mathdx=$offline/mathdx
  [[ -d $mathdx ]] || mathdx=""
  options+=("-DPIVLET_MATHDX=$mathdx")
  for name in doctest glm CLI11 nlohmann_json nanoflann utf8cpp fast_matrix_market benchmark; do
    options+=("-DCMAKE_DISABLE_FIND_PACKAGE_$name=ON"
      "-DFETCHCONTENT_SOURCE_DIR_${name^^}=$offline/${name,,}")
  done
  # Only the CPU benchmarks include Eigen, and no stage builds them, so any folder will do.
  options+=("-DFETCHCONTENT_SOURCE_DIR_EIGEN3=$offline")
  [[ ! -d $offline/dlpack ]] || options+=("-DPIVLET_DLPACK_INCLUDE=$offline/dlpack")
  if [[ -d $offline/lapack ]]; then
    options+=("-DPIVLET_LAPACKE_INCLUDE=$offline/lapack/include"
      -DPIVLET_{LAPACKE,TMGLIB}"_LIBRARY=$offline/lapack/liblapacke.a")
  fi
  # Machine code for this card alone: the simulator's PTX would double the time to build.
  $on_simulator || options+=("-DCMAKE_CUDA_ARCHITECTURES=$(ask_card compute_cap | tr -d .)-real")
  if [[ ! -f $build/CMakeCache.txt ]] && has_command ninja; then
    options+=(-G Ninja)
  fi
  mkdir -p "$build/graph"
  always_step cmake 100 cmake "${options[@]}" "${cmake_options[@]}"
}

# build_step PERCENT TARGETS...: goes on past a failure, so that the other programs can run.
build_step() {
  local keep_going=(-k)
  [[ ! -f $build/build.ninja ]] || keep_going+=(0)
  ! $on_simulator || set -- "$@" pivlet_simulator
  always_step build "$1" cmake --build "$build" --parallel "$jobs" --target "${@:2}" -- \
    "${keep_going[@]}" && return
  caveat=", but perhaps with a program from an earlier build"
  false
}

# Without an installed or a prepared LAPACK, the build would have to download one.
lacks_lapack() {
  grep -q '^PIVLET_LAPACKE_.*NOTFOUND' "$build/CMakeCache.txt" &&
    grep -qs pivlet_lapack "$build/graph/all.$1"
}

# Whether the options and the libraries at hand allow this test. It records a missing library.
is_wanted() {
  [[ $1 =~ $chosen_tests ]] || return
  ! lacks_lapack "$1" || { leave_out "$1" "skipped: there is no LAPACK" && false; }
}

run_tests() {
  local name names=() targets=()
  while read -r name; do
    is_wanted "$name" || continue
    names+=("$name")
    if [[ $name == example_* ]]; then
      targets+=(first_gpu inverse_in_kernel invert_cameras solve_systems integrate_chemistry
        orient_surfels estimate_normals)
    else
      targets+=("$name")
    fi
  done < <(ctest --test-dir "$build" --show-only -L '^gpu$' | sed -nE 's/^ *Test +#[0-9]+: //p')
  if ((${#names[@]} == 0)); then
    leave_out ctest "FAILED: no GPU test can run that matches $chosen_tests"
    return
  fi
  mapfile -t targets < <(printf '%s\n' "${targets[@]}" | sort -u)
  build_step 75 "${targets[@]}"
  step ctest 100 ctest --test-dir "$build" --parallel 4 --timeout $((stage_seconds / 3)) \
    --output-on-failure -R "^($(IFS='|' && echo "${names[*]}"))$"
}

# has_pytorch_for STEP: records the step as skipped if not.
has_pytorch_for() {
  "$torch_python" -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("torch"))' \
    2>/dev/null && return
  leave_out "$1" "skipped: $torch_python has no PyTorch"
  false
}

run_magma() {
  local arguments=(--output "$records/benchmarks/magma.txt")
  ! $on_simulator || arguments+=(--rehearse)
  has_pytorch_for magma || return
  # shellcheck disable=SC2046 # The names have no spaces.
  step magma 20 "$torch_python" -u "$root/benchmarks/gpu/magma.py" "${arguments[@]}" \
    $("$@" --suites=targets --list-cases)
}

run_benchmarks() {
  local suite program=("${launcher[@]}" "$build/benchmarks/gpu/gpu_benchmarks" "--data=$data")
  ! $on_simulator || program+=(--rehearse '--benchmark_filter=-/cublas|/cusolver/')
  if ! build_step 100 gpu_benchmarks; then return; fi
  run_magma "${program[@]}"
  [[ ! -s $records/benchmarks/magma.txt ]] || program+=("--magma=$records/benchmarks/magma.txt")
  # A process for each, since a fault in one kernel would fail all that follow it.
  for suite in targets families decompositions data batches orders complex; do
    step "$suite" 50 "${program[@]}" "--suites=$suite" "--csv=$records/benchmarks/$suite.csv"
  done
}

# PROGRAM:TEST_CASES. Between them they reach each kind of kernel, and its careful path.
readonly sanitized_subsets=(
  'tests/contract/contract_gpu_tests:each matrix of a mixed*,a pointer needs only*,failed results*'
  'tests/contexts/in_kernel_tests:every operation is right*,a bad matrix gets*,one thread does*'
  'tests/contract/workspace_gpu_tests:the careful path and the options*'
  'tests/lu/lu_fused_gpu_tests:a block certifies*,teams find what*'
  'tests/cholesky/fused/fused_cholesky_h100_tests:usual systems*,each matrix is certified*'
  'tests/summary/summary_gpu_tests:a short list holds*,a batch with more tiles*')

run_sanitizers() {
  local subset program tool name subsets=() targets=() checker=()
  local tools=(memcheck racecheck synccheck initcheck)
  ! $on_simulator || tools=(simulator) # It has checks of these kinds, and makes them all at once.
  if ! $on_simulator && ! has_command compute-sanitizer; then
    leave_out compute-sanitizer "FAILED: it is not on the PATH"
    return
  fi
  for subset in "${sanitized_subsets[@]}"; do
    program=$(basename "${subset%%:*}")
    if is_wanted "$program"; then subsets+=("$subset") targets+=("$program"); fi
  done
  ((${#targets[@]} > 0)) || return
  build_step 60 "${targets[@]}"
  for subset in "${subsets[@]}"; do
    program=${subset%%:*}
    for tool in "${tools[@]}"; do
      $on_simulator || checker=(compute-sanitizer --tool "$tool" --error-exitcode 1 --print-limit 9)
      name=$tool-${program##*/}
      step "$name" 12 "${launcher[@]}" "${checker[@]}" "$build/$program" "--test-case=${subset#*:}"
      if grep -qsE 'test cases: +0 ' "$records/$stage/$name.log"; then
        record "$name" "FAILED: no test case has those names"
      fi
    done
  done
}

run_sweep() {
  local program=("${launcher[@]}" "$build/benchmarks/gpu/gpu_sweep")
  ! $on_simulator || program+=(--rehearse)
  if ! build_step 100 gpu_sweep; then return; fi
  step shapes 100 "${program[@]}" "--csv=$records/sweep/shapes.csv"
}

# PyTorch's own CUDA libraries cannot run on the simulator, so a rehearsal has only CPU tensors.
run_pytorch() {
  has_pytorch_for extension || return
  local script=(env "PIVLET_TORCH_PYTHON=$torch_python" PIP_NO_INDEX=1
    "PIP_FIND_LINKS=$offline/wheels")
  local timing=(--device=cuda)
  if $on_simulator; then
    script+=(PIVLET_TORCH_CUDA=0 "$root/scripts/test-pytorch")
    timing=(--count=8 --rounds=1)
  elif "$torch_python" -c 'import sys, torch; sys.exit(not torch.cuda.is_available())'; then
    script+=(PIVLET_TORCH_CUDA=1 "$root/scripts/test-pytorch" --optimised)
  else
    leave_out extension "skipped: the PyTorch of $torch_python sees no GPU"
    return
  fi
  if ! always_step install 100 "${script[@]}" install; then return; fi
  step tests 60 "${script[@]}" tests
  step benchmark 30 "${script[@]}" benchmark -- "${timing[@]}"
}
