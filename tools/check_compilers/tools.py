"""The compilers, and how to run them."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCES = ROOT / "tests/portability"
WARNINGS = ("-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Werror")


class CheckError(Exception):
    pass


def run(*words: str | Path, folder: Path | None = None) -> str:
    command = [str(word) for word in words]
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    except OSError as problem:
        raise CheckError(f"cannot run {command[0]}: {problem.strerror}") from problem
    if done.returncode != 0:
        printed = (done.stdout + done.stderr)[:4000]
        raise CheckError(f"{' '.join(command)}\n{printed}exit code {done.returncode}")
    return done.stdout


@dataclass(frozen=True)
class Toolkit:
    nvcc: Path
    host: str
    version: tuple[int, int]

    @staticmethod
    def at(nvcc: str, host: str) -> "Toolkit":
        release = re.search(r"release (\d+)\.(\d+)", run(nvcc, "--version"))
        if release is None:
            raise CheckError(f"{nvcc} is not nvcc")
        path = Path(shutil.which(nvcc) or nvcc).resolve()
        return Toolkit(path, host, (int(release[1]), int(release[2])))

    def __str__(self) -> str:
        return f"nvcc {self.version[0]}.{self.version[1]} with {Path(self.host).name}"

    def find(self, pattern: str) -> list[Path]:
        """In NVIDIA's layout or in conda's."""
        top = self.nvcc.parents[1]
        return sorted([*top.glob(pattern), *top.glob(f"targets/*/{pattern}")])

    def includes(self) -> list[Path]:
        return self.find("include") + self.find("include/cccl")


@dataclass(frozen=True)
class Build:
    """One way to compile a file. `flags` are the host compiler's, and `cuda_flags` nvcc's."""

    compiler: str | Toolkit
    flags: str = ""
    standard: int = 17
    cuda_flags: str = ""
    makes_every_call: bool = False

    def __str__(self) -> str:
        words = f"{self.compiler} -std=c++{self.standard} {self.flags} {self.cuda_flags}".split()
        return " ".join(re.sub(r"-gencode=.*code=", "", word) for word in words)

    def command(self) -> list[str]:
        common = [f"-std=c++{self.standard}", f"-I{ROOT}/include", f"-I{SOURCES}"]
        if self.makes_every_call:
            common.append("-DPIVLET_TEST_EVERYTHING")
        if isinstance(self.compiler, str):
            return [self.compiler, *common, *WARNINGS, "-Wpedantic", *self.flags.split()]
        # The warnings in an older CUB are not ours.
        host = [*WARNINGS, *self.flags.split(), *(f"-isystem{i}" for i in self.compiler.includes())]
        return [
            *(str(self.compiler.nvcc), "-ccbin", self.compiler.host, "-x", "cu", *common),
            *("--Werror=all-warnings", "-Wno-deprecated-gpu-targets", "-Xfatbin=-compress=false"),
            *(f"-Xcompiler={flag}" for flag in host),
            *self.cuda_flags.split(),
        ]
