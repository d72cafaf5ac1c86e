"""Runs clang-tidy on C++ and CUDA files, with nvcc's flags put into clang's terms."""

import argparse
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import bundles

ROOT = Path(__file__).resolve().parents[2]
CLANG_TIDY = Path(sys.executable).parent / "clang-tidy"
HEADER_SUFFIXES = {".hpp", ".cuh", ".h"}
# The one place with code that a host pass never sees, under `#ifdef __CUDA_ARCH__`.
DEVICE_PASS = ROOT / "include/pivlet/pivlet.hpp"
LIBRARY = ROOT / "include"
# Between them, these instantiate the library in every context. For other sources it is a system
# header, which clang-tidy skips: walking the same instantiations each time took minutes.
LIBRARY_USERS = {
    ROOT / "tests" / name
    for name in (
        "harness/backends/cpu.cpp",
        "harness/backends/gpu.cu",
        "harness/backends/cpu_solves.cpp",
        "harness/backends/gpu_solves.cu",
        "framework/rectangles_test.cpp",
        "interop/libraries/misuse_cases.cpp",
        "contexts/team_test.cu",
        "summary/cpu_test.cpp",
        "summary/gpu_test.cu",
        "tensors/refusals_test.cpp",
        "tensors/torch_gate_test.cpp",
    )
}
# The plans with which the backends are checked. They reach every context, in a third of the time.
SMALL_PLANS = re.compile(r"/plans/(cpu_bfloat16|gpu_double)\b")


@dataclass(frozen=True)
class Outcome:
    passed: bool
    report: str
    included: frozenset[Path]


def parsing_flags(words: list[str], directory: Path) -> Iterator[str]:
    """Picks from a compiler's command the flags that decide what the parser sees."""
    remaining = iter(words)
    for word in remaining:
        if word == "--options-file":
            options = shlex.split((directory / next(remaining)).read_text())
            yield from parsing_flags(options, directory)
        elif word in ("-isystem", "-include"):
            yield from (word, next(remaining))
        elif word.startswith("-isystem="):
            yield from word.split("=", 1)
        elif word.startswith(("-I", "-D", "-U", "-std=", "-m")):
            yield word


def read_database(build: Path) -> dict[Path, list[str]]:
    """Each source's flags; of several builds, a small plan's or else the first."""
    flags: dict[Path, list[str]] = {}
    entries = json.loads((build / "compile_commands.json").read_text())
    for entry in sorted(entries, key=lambda each: not SMALL_PLANS.search(each["command"])):
        words = parsing_flags(shlex.split(entry["command"]), Path(entry["directory"]))
        flags.setdefault(Path(entry["file"]).resolve(), list(words))
    return flags


def find_toolkit(build: Path) -> Path | None:
    cache = (build / "CMakeCache.txt").read_text()
    setting = re.search(r"^CMAKE_CUDA_COMPILER:\w+=(.+)$", cache, re.MULTILINE)
    nvcc = shutil.which(setting[1]) if setting else None
    return Path(nvcc).resolve().parents[1] if nvcc else None


def is_cuda(file: Path) -> bool:
    has_kernels = LIBRARY / "pivlet/detail" in file.parents and "__device__" in file.read_text()
    return file.suffix in (".cu", ".cuh") or has_kernels


def needs_torch(file: Path) -> bool:
    text = file.read_text()
    if re.search(r"^#include <(ATen|c10|torch)/", text, re.MULTILINE):
        return True
    beside = (file.parent / name for name in re.findall(r'^#include "(.+)"', text, re.MULTILINE))
    return any(needs_torch(header) for header in beside if header.exists())


class Linter:
    def __init__(self, build: Path, torch_includes: list[Path]) -> None:
        self.torch_includes = torch_includes
        self.database = read_database(build)
        self.toolkit = find_toolkit(build)

    def flags(self, file: Path) -> list[str]:
        """A file that CMake does not compile borrows the flags of a source beside it."""
        if file in self.database:
            return self.database[file]
        siblings = (flags for path, flags in self.database.items() if path.parent == file.parent)
        flags = [*next(siblings, ["-std=c++17"]), f"-I{ROOT}/include", f"-I{ROOT}/tests"]
        if "#include <Eigen/" in file.read_text():
            known = (flag for each in self.database.values() for flag in each)
            flags += {f"-isystem{flag}" for flag in known if flag.endswith("/eigen3")}
        if needs_torch(file):
            folders = [*self.torch_includes, f"{self.toolkit}/include"]
            flags += ["-std=c++20", "-DC10_CUDA_NO_CMAKE_CONFIGURE_FILE"]
            flags += [f"-isystem{folder}" for folder in folders]
        return flags

    def cuda_flags(self, nvcc_pass: str) -> list[str]:
        return [
            "-xcuda",
            f"--cuda-{nvcc_pass}-only",
            "--cuda-gpu-arch=sm_80",
            f"--cuda-path={self.toolkit}",
            f"-isystem{self.toolkit}/include/cccl",
            "-nocudalib",
        ]

    def run(self, file: Path, device_pass: bool = False, flags: Iterable[str] = ()) -> Outcome:
        language = ["-xc++"]
        if device_pass or is_cuda(file):
            language = self.cuda_flags("device" if device_pass else "host")
        # -H lists the included files; compiler warnings are the build's business.
        command = [str(CLANG_TIDY), "--quiet", str(file), "--", *language, "-H", "-w"]
        checks_library = file in LIBRARY_USERS or LIBRARY in file.parents
        if not checks_library:
            command.append(f"-isystem{LIBRARY}")
        command += flags or self.flags(file)
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        listing = re.compile(r"^\.+ (.+)\n", re.MULTILINE)
        included = frozenset(Path(name).resolve() for name in listing.findall(done.stderr))
        if not checks_library:
            included = frozenset(name for name in included if LIBRARY not in name.parents)
        return Outcome(done.returncode == 0, done.stdout + listing.sub("", done.stderr), included)

    def group(self, sources: list[Path]) -> list[list[Path]]:
        """Puts together the sources of a folder that have the same language and macros."""
        groups: dict[object, list[Path]] = {}
        for file in sources:
            key: object = file
            if file in self.database and file not in LIBRARY_USERS and bundles.can_be_joined(file):
                settings = (flag for flag in self.flags(file) if re.match("-(D|U|std=|m)", flag))
                key = (file.parent, file.suffix, frozenset(settings))
            groups.setdefault(key, []).append(file)
        return [bundle for group in groups.values() for bundle in bundles.split_by_names(group)]

    def run_group(self, sources: list[Path]) -> list[Outcome]:
        """Checks the sources as one. Only if that fails is each checked alone, for the verdict."""
        first = sources[0]
        if len(sources) == 1:
            return [self.run(first)]
        flags = [f"-iquote{first.parent}", *(flag for file in sources for flag in self.flags(file))]
        with tempfile.TemporaryDirectory() as folder:
            together = self.run(bundles.write(sources, ROOT, Path(folder)), flags=flags)
        if together.passed:
            return [together]
        outcomes = [self.run(file) for file in sources]
        if all(outcome.passed for outcome in outcomes):
            reason = re.findall(r"error: .*", together.report)[:1]
            print(f"slow: the sources in {first.parent} pass only apart:", *reason, file=sys.stderr)
        return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--torch-include", type=Path, action="append", default=[])
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    linter = Linter(arguments.build, arguments.torch_include)
    files = [file.resolve() for file in arguments.files]
    if linter.toolkit is None:
        print("no nvcc: clang-tidy checks only the sources of the CPU backend", file=sys.stderr)
        files = [file for file in files if file in linter.database]
    sources = [file for file in files if file.suffix not in HEADER_SUFFIXES]

    with ThreadPoolExecutor(arguments.jobs) as pool:
        by_group = pool.map(linter.run_group, linter.group(sources))
        outcomes = [outcome for group in by_group for outcome in group]
        # A header that some source included has been checked with it.
        checked = set(sources).union(*(outcome.included for outcome in outcomes))
        outcomes += pool.map(linter.run, [file for file in files if file not in checked])
    if linter.toolkit and DEVICE_PASS in files:
        outcomes.append(linter.run(DEVICE_PASS, device_pass=True))

    failures = [outcome.report for outcome in outcomes if not outcome.passed]
    # A fault in a header comes back from every source that includes it.
    findings = re.split(r"^(?=\S+ error: )", "".join(failures), flags=re.MULTILINE)
    print("".join(dict.fromkeys(findings)), end="")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
