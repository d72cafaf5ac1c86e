name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    # There is no GPU, so the kernels run on the simulator. The cost report's baseline is for this nvcc.
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.1-devel-ubuntu24.04
    timeout-minutes: 90
    steps:
      # The checkout is a git repository only if git is there first. The scripts install the rest.
      # GCC 12 is the tested one, and a newer one's new warnings would be errors.
      - name: Install git, Python and GCC 12
        run: |
          apt-get update -qq
          DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
            ca-certificates g++-12 git python3 python3-venv
          for name in cc gcc; do ln -s /usr/bin/gcc-12 "/usr/local/bin/$name"; done
          for name in c++ g++; do ln -s /usr/bin/g++-12 "/usr/local/bin/$name"; done
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      # Without it the linters take PyPI's PyTorch, whose 5 GB may not fit beside this image.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Lint and test
        run: .ci/run
