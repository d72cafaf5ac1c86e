"""Builds against the installed PyTorch: pip install --no-build-isolation THIS_FOLDER"""

import os
import platform
import shlex
from pathlib import Path

from setuptools import setup

try:
    import torch
    from torch.utils import cpp_extension
except ImportError as error:
    raise SystemExit(
        f"{error}: install PyTorch first, and then give pip --no-build-isolation"
    ) from error

HERE = Path(__file__).resolve().parent
INCLUDE = Path(os.environ.get("PIVLET_INCLUDE_DIR", HERE / "../../include")).resolve()
# pivlet uses the widest SIMD that the flags allow.
NATIVE = "-march=native" if platform.machine() == "x86_64" else ""
CPU_FLAGS = shlex.split(os.environ.get("PIVLET_TORCH_FLAGS", f"-O2 {NATIVE}"))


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


if not (INCLUDE / "pivlet/pivlet.hpp").exists():
    raise SystemExit(f"pivlet's headers are not in {INCLUDE}; set PIVLET_INCLUDE_DIR")

sources = ["csrc/cpu_float.cpp", "csrc/cpu_double.cpp", "csrc/cpu_operators.cpp"]
extension = cpp_extension.CppExtension
if wants_cuda():
    sources += ["csrc/cuda_float.cu", "csrc/cuda_double.cu", "csrc/cuda_operators.cpp"]
    extension = cpp_extension.CUDAExtension

setup(
    ext_modules=[
        extension(
            "pivlet_torch._library",
            sources,
            include_dirs=[str(INCLUDE)],
            # Hidden, so that another extension's copy of pivlet, with other flags, stays apart.
            extra_compile_args={
                "cxx": ["-g0", "-fvisibility=hidden", *CPU_FLAGS],
                "nvcc": ["-O1", "-Xcompiler=-fvisibility=hidden"],
            },
            py_limited_api=True,  # The operators are reached through PyTorch, not through Python.
        )
    ],
    cmdclass={"build_ext": cpp_extension.BuildExtension},
    # setuptools knows nothing of headers or flags, so let Ninja decide what is out of date.
    options={"build_ext": {"force": True}},
)
