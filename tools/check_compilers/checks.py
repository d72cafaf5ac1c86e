"""Each check works in an empty folder, and raises CheckError if it fails."""

import ctypes
import re
from collections.abc import Sequence
from pathlib import Path

from .tools import ROOT, SOURCES, Build, CheckError, Toolkit, run

# The macros that an `#if` may read although the namespace's name does not depend on them.
HARMLESS_MACROS = {
    *("__linux__", "_WIN32", "__x86_64__", "__aarch64__"),  # The same for a whole program.
    *("__cplusplus", "_MSVC_LANG"),  # They only refuse an old standard.
    *("__has_include", "__cpp_lib_mdspan"),  # They only add overloads.
    "_GLIBCXX_RELEASE",  # It chooses between two ways to throw the same exception.
    "_MSC_VER",  # Follows from the compiler, which is named.
    "__grid_constant__",  # Follows from the toolkit's version, which is named.
    "__CUDA_ARCH__",  # A kernel has one name in all of nvcc's passes. The list of cards is named.
}


def macros_read(text: str) -> set[str]:
    text = re.sub(r"//.*|\\\n|<[\w/.]+>", "", text)
    conditions = re.findall(r"^\s*#\s*(?:el)?if(?:n?def)?\b(.*)", text, re.MULTILINE)
    return set(re.findall(r"\b[A-Za-z_]\w*", " ".join(conditions))) - {"defined"}


def check_conditions(_folder: Path) -> None:
    """Each macro that an `#if` reads must be read by build.hpp too, or be pivlet's own."""
    texts = {path: path.read_text() for path in sorted((ROOT / "include").rglob("*.hpp"))}
    naming = re.sub(r"//.*", "", texts[ROOT / "include/pivlet/detail/base/build.hpp"])
    known = HARMLESS_MACROS | set(re.findall(r"\w+", naming))
    known |= set(re.findall(r"#\s*define (PIVLET_\w+)", "".join(texts.values())))
    for path, text in texts.items():
        if unknown := macros_read(text) - known:
            raise CheckError(f"{path} reads {', '.join(sorted(unknown))}; PIVLET_BUILD does not")


def check_names(builds: Sequence[Build], folder: Path) -> None:
    """Any two of these builds must have namespaces of different names."""
    source = folder / "name.cpp"
    source.write_text("#include <pivlet/detail/base/build.hpp>\n")
    owners: dict[str, Build] = {}
    for build in builds:
        name = re.findall(r"inline namespace (v\w+)", run(*build.command(), "-E", source))[-1]
        if owners.setdefault(name, build) != build:
            raise CheckError(f"{name} is the namespace of both `{build}` and `{owners[name]}`")


def check_headers(build: Build, only: str, folder: Path) -> None:
    """Each header whose path matches `only` must compile alone."""
    if isinstance(build.compiler, Toolkit):
        variable, flags = "COMPILE_CUDA", ["-c", "-o", "unused.o"]
    else:
        variable, flags = "COMPILE_CPP", ["-fsyntax-only"]
    command = ";".join([*build.command(), *flags])
    run(
        *(
            "cmake",
            f"-DROOT={ROOT}",
            f"-DONLY={only}",
            "-DCUDA_HEADERS=.",
            f"-D{variable}={command}",
        ),
        *("-P", ROOT / "tests/check_headers.cmake"),
        folder=folder,
    )


def check_program(
    linker: Build, units: Sequence[Build], copy: Build | None, simulator: Path | None, folder: Path
) -> None:
    """Links one unit of each build into a program, in both orders, and runs it.

    With `copy`, the units also call an operation that only that build compiled. `simulator` is the
    folder of its library.
    """
    jobs = [(unit, "unit.cpp") for unit in units] + [(linker, "units_test.cpp")]
    defines = []
    if copy:
        jobs.append((copy, "compiled_once.cpp"))
        defines.append("-DPIVLET_TEST_COPY")
    objects = [folder / f"{index}.o" for index in range(len(jobs))]
    for (build, source), target in zip(jobs, objects, strict=True):
        name = f'-DPIVLET_TEST_UNIT="unit {target.stem}"'
        run(*build.command(), name, *defines, "-c", SOURCES / source, "-o", target)
        symbols = run("nm", "--demangle", target).splitlines()
        if stray := [line for line in symbols if "pivlet::detail::" in line]:
            raise CheckError(f"`{build}` has a symbol outside its namespace: {stray[0]}")

    has_cuda = any(isinstance(build.compiler, Toolkit) for build, _ in jobs)
    run_in_both_orders(linker, objects, simulator if has_cuda else None, folder)


def check_streams(linker: Build, legacy: Build, simulator: Path, folder: Path) -> None:
    """Links files with both kinds of default stream. Each call must get its own file's."""
    jobs = [
        ("stream_unit.cu", "legacy"),
        ("stream_unit.cu", "per-thread"),
        ("streams_test.cu", "legacy"),
    ]
    objects = [folder / f"{index}.o" for index in range(len(jobs))]
    for (source, stream), target in zip(jobs, objects, strict=True):
        run(*legacy.command(), f"--default-stream={stream}", "-c", SOURCES / source, "-o", target)
    run_in_both_orders(linker, objects, simulator, folder)


def run_in_both_orders(
    linker: Build, objects: Sequence[Path], simulator: Path | None, folder: Path
) -> None:
    libraries = ["-pthread"]
    if simulator:
        # An old-style search path, since LD_LIBRARY_PATH often leads to the real runtime.
        libraries += [f"-L{simulator}", f"-Wl,--disable-new-dtags,-rpath,{simulator}", "-lcudart"]
    for order in (objects, objects[::-1]):
        run(*linker.command(), *order, *libraries, "-o", folder / "program")
        run(folder / "program")


def check_nvrtc(toolkit: Toolkit, _folder: Path) -> None:
    """Only compiles. nvrtc_test.cpp runs the same code."""
    for builtins in toolkit.find("lib*/libnvrtc-builtins.so.*")[:1]:
        ctypes.CDLL(str(builtins))
    nvrtc = ctypes.CDLL(str(toolkit.find("lib*/libnvrtc.so.*")[0]))
    source = b"""#include "by_value_checks.hpp"
        __global__ void check(double x, int* line) { *line = pivlet_test::check_by_value(x, x); }"""
    folders = [ROOT / "include", SOURCES, *toolkit.includes()]
    words = [b"-std=c++17", b"-default-device", *(f"-I{each}".encode() for each in folders)]

    program, size = ctypes.c_void_p(), ctypes.c_size_t()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"user.cu", 0, None, None)
    code = nvrtc.nvrtcCompileProgram(program, len(words), (ctypes.c_char_p * len(words))(*words))
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
    if code != 0 or log.value:
        raise CheckError(f"{log.value.decode()[:4000]}NVRTC's code is {code}")
