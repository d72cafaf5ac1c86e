# shellcheck shell=bash disable=SC2034,SC2154 # It shares variables with setup.sh and its callers.
# Finds PyTorch for scripts/test-pytorch and scripts/lint, and installs one if it must.

readonly torch_version=2.13
readonly torch_environment=$root/.cache/pytorch-$torch_version

# conda-forge has a build for the CPU alone. PyPI's, on Linux, brings all of CUDA's libraries.
install_pytorch() {
  rm -rf "$torch_environment"
  if has_command micromamba; then
    say "installing PyTorch from conda-forge into $torch_environment: a download of 300 MB"
    micromamba create --quiet --yes --prefix "$torch_environment" --channel conda-forge \
      python=3.12 "pytorch-cpu=$torch_version" numpy pip pytest setuptools >&2 || return
  else
    say "installing PyTorch from PyPI into $torch_environment: about 5 GB on Linux"
    say "with micromamba it would be a third of that; PIVLET_TORCH_PYTHON names one of your own"
    python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv python3-dev
    python3 -m venv "$torch_environment" || return
    "$torch_environment/bin/python" -m pip install --quiet "torch==$torch_version.*" numpy pytest \
      'setuptools>=70.1' >&2 || return
  fi
  touch "$torch_environment/complete"
}

# Sets torch_python.
find_pytorch() {
  torch_python=${PIVLET_TORCH_PYTHON:-$torch_environment/bin/python}
  if [[ -n ${PIVLET_TORCH_PYTHON:-} ]]; then
    has_module torch || fail "PIVLET_TORCH_PYTHON: $torch_python is no Python with PyTorch"
  elif [[ ! -f $torch_environment/complete ]]; then
    install_pytorch || fail "could not install PyTorch"
  fi
}

has_module() {
  "$torch_python" -c "import importlib.util as u, sys; sys.exit(not u.find_spec('$1'))" 2>/dev/null
}

# Sets torch_includes and torch_libraries too. Importing torch to ask would take seconds.
find_pytorch_headers() {
  find_pytorch
  local package prefix
  package=$("$torch_python" -c \
    'import importlib.util as u; print(u.find_spec("torch").submodule_search_locations[0])')
  prefix=$("$torch_python" -c 'import sys; print(sys.prefix)')
  torch_libraries=$package/lib
  torch_includes=("$package/include")
  [[ -d $package/include/ATen ]] || torch_includes+=("$prefix/include") # As conda-forge has them.
}
