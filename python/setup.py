"""Builds a shared library for each kind of processor, and one for CUDA, on PyTorch's stable ABI."""

import os
import platform
import re
import shlex
from pathlib import Path
from typing import Any

from setuptools import setup
from setuptools.command.build_py import build_py

try:
    import torch
    from torch.utils import cpp_extension
except ImportError as error:
    raise SystemExit(f"{error}: with --no-build-isolation, install PyTorch first") from error

HERE = Path(__file__).resolve().parent
INCLUDE = Path(os.environ.get("PIVLET_INCLUDE_DIR", HERE / "include")).resolve()
REAL = ["float", "double"]
EVERY_TYPE = [*REAL, "std::complex<float>", "std::complex<double>"]
FAMILIES = {"solvers": EVERY_TYPE, "geometry": REAL, "decompositions": EVERY_TYPE}  # Slowest first.

FAST = ["-O2", "-DPIVLET_CPU_KERNELS=1"]
QUICK_TO_BUILD = ["-Os", "-DPIVLET_CPU_KERNELS=0"]


def version() -> str:
    header = INCLUDE / "pivlet/version.hpp"
    if not header.exists():
        raise SystemExit(f"pivlet's headers are not in {INCLUDE}; set PIVLET_INCLUDE_DIR")
    return ".".join(re.findall(r"#define PIVLET_VERSION_\w+ (\d+)", header.read_text()))


def wants_cuda() -> bool:
    chosen = os.environ.get("PIVLET_TORCH_CUDA")
    if chosen not in (None, "0", "1"):
        raise SystemExit(f"PIVLET_TORCH_CUDA: expected 0 or 1, got {chosen!r}")
    has_target = torch.cuda.is_available() or "TORCH_CUDA_ARCH_LIST" in os.environ
    if chosen == "0" or (chosen is None and not (torch.version.cuda and has_target)):
        return False
    if torch.version.cuda is None or cpp_extension.CUDA_HOME is None:
        raise SystemExit(
            "The CUDA half needs a PyTorch with CUDA, and nvcc (set CUDA_HOME to find it). "
            "PIVLET_TORCH_CUDA=0 builds for CPU tensors alone."
        )
    return True


def cpu_flags() -> dict[str, list[str]]:
    """For each library. The package loads `_avx2` if the processor has that, and else `_cpu`."""
    if "PIVLET_TORCH_FLAGS" in os.environ:
        return {"_cpu": shlex.split(os.environ["PIVLET_TORCH_FLAGS"])}
    if platform.machine() == "x86_64":
        return {"_avx2": [*FAST, "-mavx2", "-mfma"], "_cpu": QUICK_TO_BUILD}
    return {"_cpu": FAST}


def library(name: str, flags: list[str], is_cuda: bool = False) -> Any:
    return (cpp_extension.CUDAExtension if is_cuda else cpp_extension.CppExtension)(
        f"pivlet_torch.{name}",
        [],
        include_dirs=[str(INCLUDE), str(HERE / "csrc")],
        # Hidden, so that another extension's copy of pivlet stays apart.
        extra_compile_args={
            "cxx": ["-g0", "-fvisibility=hidden", *flags],
            "nvcc": ["-O1", "-Xcompiler=-fvisibility=hidden"],
        },
        py_limited_api=True,  # The operator is reached through PyTorch, not through Python.
    )


def write_sources(folder: Path, suffix: str) -> list[str]:
    """One for each family and type, so that the cores share the work."""
    texts = [
        '#include "kernels.hpp"\nnamespace pivlet_torch {\n'
        f"template outcome run_in<family::{family}, {element}>(const request&);\n}}\n"
        for family, elements in FAMILIES.items()
        for element in elements
    ]
    sources = {folder / f"kernels_{index}{suffix}": text for index, text in enumerate(texts)}
    sources[folder / "operator.cpp"] = '#include "launch.cpp"\n'
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in sources.items():
        if not path.exists() or path.read_text() != text:
            path.write_text(text)
    return [str(path) for path in sources]


class BuildLibraries(cpp_extension.BuildExtension):  # type: ignore[misc]
    def build_extensions(self) -> None:
        for each in self.extensions:
            suffix = ".cu" if each.name.endswith("_cuda") else ".cpp"
            each.sources = write_sources(Path(self.build_temp, each.name), suffix)
        super().build_extensions()


class BuildWithHeaders(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        self.copy_tree(str(INCLUDE), str(Path(self.build_lib, "pivlet_torch/include")))


if __name__ == "__main__":
    libraries = [library(name, flags) for name, flags in cpu_flags().items()]
    if wants_cuda():
        libraries.append(library("_cuda", ["-DUSE_CUDA"], is_cuda=True))
    setup(
        version=version(),
        ext_modules=libraries,
        cmdclass={"build_ext": BuildLibraries, "build_py": BuildWithHeaders},
        options={
            # setuptools knows nothing of headers or flags, so let Ninja decide what is out of date.
            "build_ext": {"force": True},
            "bdist_wheel": {"py_limited_api": "cp310"},
        },
    )
