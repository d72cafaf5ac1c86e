"""Builds a shared library for each kind of processor, and one for CUDA, on PyTorch's stable ABI."""

import os
import platform
import re
import shlex
from concurrent.futures import ThreadPoolExecutor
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
FAMILIES = {"solvers": EVERY_TYPE, "geometry": REAL, "decompositions": EVERY_TYPE}

Flags = dict[str, list[str]]  # For each family.

# These keep the build within six minutes on two cores. Geometry has no loops to optimise.
FAST = {
    "solvers": ["-O2", "-fno-tree-vrp", "-fno-schedule-insns2", "-DPIVLET_CPU_KERNELS=1"],
    "geometry": ["-O1", "-fstrict-aliasing", "-fexpensive-optimizations"],
    "decompositions": ["-O2"],
}
QUICK_TO_BUILD = ["-Os", "-DPIVLET_CPU_KERNELS=0", "-DPIVLET_NO_SIMD"]
# Hidden, so that another extension's copy of pivlet stays apart. The parameter saves GCC time.
COMMON = ["-g0", "-fvisibility=hidden", "--param=ggc-min-heapsize=1000000"]
NVCC_FLAGS = ["-O1", "-Xcompiler=-fvisibility=hidden"]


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


def libraries() -> dict[str, Flags]:
    """The package loads `_avx2` if the processor has that, and otherwise `_cpu`."""
    wanted = {"_cpu": FAST}
    if "PIVLET_TORCH_FLAGS" in os.environ:
        wanted = {"_cpu": dict.fromkeys(FAMILIES, shlex.split(os.environ["PIVLET_TORCH_FLAGS"]))}
    elif platform.machine() == "x86_64":
        with_avx2 = {family: [*flags, "-mavx2", "-mfma"] for family, flags in FAST.items()}
        wanted = {"_avx2": with_avx2, "_cpu": dict.fromkeys(FAMILIES, QUICK_TO_BUILD)}
    return {"_cuda": {family: [] for family in FAMILIES}, **wanted} if wants_cuda() else wanted


def write_source(path: Path, text: str) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists() or path.read_text() != text:
        path.write_text(text)
    return str(path)


class BuildLibraries(cpp_extension.BuildExtension):  # type: ignore[misc]
    def build_extension(self, library: Any) -> None:
        """The first call compiles every library's kernels, so that no core waits for another."""
        if not library.extra_objects:
            self.compile_kernels()
        path = Path(self.build_temp, library.name, "operator.cpp")
        library.sources = [write_source(path, '#include "launch.cpp"\n')]
        super().build_extension(library)

    def compile_kernels(self) -> None:
        flags = libraries()

        def compile_one(library: Any, family: str, element: str) -> None:
            folder = Path(self.build_temp, library.name, re.sub(r"\W", "", f"{family}_{element}"))
            name = library.name.rpartition(".")[2]
            source = write_source(
                folder / ("kernels.cu" if name == "_cuda" else "kernels.cpp"),
                f'#include "{family}.hpp"\nnamespace pivlet_torch {{\n'
                f"template outcome run_in<{family}, {element}>(const request&);\n}}\n",
            )
            objects = self.compiler.compile(
                [source],
                output_dir=str(folder),
                include_dirs=library.include_dirs,
                extra_postargs={"cxx": [*COMMON, *flags[name][family]], "nvcc": [*NVCC_FLAGS]},
            )
            library.extra_objects.extend(objects)

        parts = [
            (library, family, element)
            for library in self.extensions
            for family in FAMILIES
            for element in FAMILIES[family]
        ]
        with ThreadPoolExecutor(
            int(os.environ.get("MAX_JOBS", len(os.sched_getaffinity(0))))
        ) as pool:
            for compiled in [pool.submit(compile_one, *part) for part in parts]:
                compiled.result()


def extension(name: str) -> Any:
    return (cpp_extension.CUDAExtension if name == "_cuda" else cpp_extension.CppExtension)(
        f"pivlet_torch.{name}",
        [],
        include_dirs=[str(INCLUDE), str(HERE / "csrc")],
        extra_compile_args={"cxx": [*COMMON, *["-DUSE_CUDA"] * (name == "_cuda")], "nvcc": []},
        py_limited_api=True,  # The operator is reached through PyTorch, not through Python.
    )


class BuildWithHeaders(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        self.copy_tree(str(INCLUDE), str(Path(self.build_lib, "pivlet_torch/include")))


if __name__ == "__main__":
    setup(
        version=version(),
        ext_modules=[extension(name) for name in libraries()],
        cmdclass={"build_ext": BuildLibraries, "build_py": BuildWithHeaders},
        options={
            # setuptools knows nothing of headers or flags, so let Ninja decide what is out of date.
            "build_ext": {"force": True},
            "bdist_wheel": {"py_limited_api": "cp310"},
        },
    )
