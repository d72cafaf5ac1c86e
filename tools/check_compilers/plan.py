"""Which builds are checked. Every compiler and flag is in one, but not every pair of them."""

import os
import platform
import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .checks import (
    check_conditions,
    check_headers,
    check_names,
    check_nvrtc,
    check_program,
    check_streams,
)
from .tools import Build, Toolkit, run

NATIVE = "-march=native"
UNUSUAL = "-ffast-math -fno-exceptions -fno-rtti"
FAST_KERNELS = "--use_fast_math -DPIVLET_VARIANT=fast"
AS_MSVC = "-fno-operator-names -include as_msvc.hpp"
PUBLIC_HEADERS = "[a-z_]+.hpp"
CORE_HEADERS = "[a-z_]+.hpp|[^i][a-z]+/"  # Not interop/, which needs other libraries.


@dataclass(frozen=True)
class Check:
    title: str
    run: Callable[[Path], None]


def cards(ptx: int, *machine_codes: int) -> str:
    """The PTX is for the simulator."""
    flags = [f"-gencode=arch=compute_{card},code=sm_{card}" for card in machine_codes]
    return " ".join([f"-gencode=arch=compute_{ptx},code=compute_{ptx}", *flags])


def program(
    title: str,
    linker: Build,
    *units: Build,
    copy: Build | None = None,
    simulator: Path | None = None,
) -> Check:
    lines = [f"program: {title}", *(f"        {unit}" for unit in units)]
    return Check("\n".join(lines), partial(check_program, linker, units, copy, simulator))


def headers(build: Build, only: str) -> Check:
    return Check(f"headers alone: {build}", partial(check_headers, build, only))


def sample(cxx: str, toolkit: Toolkit | None, simulator: Path) -> Iterator[Check]:
    flags = ["", "-DPIVLET_NO_SIMD", "-ffast-math", "-ffinite-math-only", "-fno-exceptions"]
    if platform.machine() == "x86_64":
        flags += ["-msse3", "-mssse3", "-msse4.1", "-msse4.2", "-mavx", "-mavx2", "-mavx2 -mfma"]
        flags += ["-mavx512f", "-mavx512vl"]
    # Clang has no macros for these.
    if "__clang__" not in run(cxx, "-dM", "-E", "-x", "c++", os.devnull):
        associative = "-fassociative-math -fno-signed-zeros -fno-trapping-math"
        flags += [associative, "-fno-signed-zeros", "-freciprocal-math"]
        if platform.machine() == "x86_64":
            flags += ["-mavx -mfma", "-mfma4", "-mfpmath=387"]
    builds = [Build(cxx, each) for each in flags]
    units = [Build(cxx, f"{NATIVE} {UNUSUAL}"), Build(cxx), Build(cxx, AS_MSVC)]
    if shutil.which("clang++"):
        units.append(Build("clang++"))
    if toolkit:
        cuda_flags = [
            cards(75),
            cards(75, 80),
            f"{cards(75)} -rdc=true",
            f"{cards(75)} -G",
            f"{cards(75)} --default-stream=per-thread",
            f"{cards(75)} {FAST_KERNELS}",
        ]
        builds += [Build(toolkit, cuda_flags=each) for each in cuda_flags]
        units.append(Build(toolkit, cuda_flags=cards(75)))
        streams = partial(check_streams, Build(cxx), units[-1], simulator)
        yield Check("each file keeps its own default stream", streams)
    yield Check("the namespace follows each macro that an #if reads", check_conditions)
    yield Check("each flag changes the namespace", partial(check_names, builds))
    # Without optimisation nothing is inlined, so the linker has every function to confuse.
    yield program(
        "mixed flags", Build(cxx), *units, copy=Build(cxx, "-DPIVLET_NO_SIMD"), simulator=simulator
    )


def with_gcc(gcc: str, toolkit: Toolkit | None, simulator: Path) -> Iterator[Check]:
    yield headers(Build(gcc, UNUSUAL, 20), CORE_HEADERS)
    units = [
        Build(gcc, "-O2 -fno-exceptions", makes_every_call=True),
        Build(gcc, f"-O3 {NATIVE} -ffast-math", 20, makes_every_call=True),
        Build(gcc, "-O2 -DPIVLET_NO_SIMD"),
        Build(gcc, f"-O2 -ffast-math {AS_MSVC}", makes_every_call=True),
    ]
    cuda = [Build(toolkit, "-O2", cuda_flags=cards(80))] if toolkit else []
    yield program("optimised", Build(gcc, "-O2"), *units, *cuda, simulator=simulator)
    whole = "-O2 -flto -Wodr"
    units = [Build(gcc, f"{whole} {each}") for each in ("", NATIVE, UNUSUAL, "-DPIVLET_NO_SIMD")]
    cuda = [replace(each, flags=whole) for each in cuda]
    yield program(
        "optimised as a whole",
        Build(gcc, f"{whole} -flto-partition=one"),
        *units,
        *cuda,
        copy=units[1],
        simulator=simulator,
    )


def with_clang(clang: str, cxx: str, toolkit: Toolkit | None, simulator: Path) -> Iterator[Check]:
    yield headers(Build(clang), CORE_HEADERS)
    units = [
        Build(clang, "-O2", makes_every_call=True),
        Build(clang, f"-O2 {NATIVE} {UNUSUAL}", 20, makes_every_call=True),
        Build(cxx),
    ]
    if toolkit:
        units.append(Build(replace(toolkit, host=clang), cuda_flags=cards(80)))
    yield program("Clang and GCC", Build(clang), *units, simulator=simulator)


def with_toolkit(toolkit: Toolkit, cxx: str, simulator: Path) -> Iterator[Check]:
    major = toolkit.version[0]
    oldest, middle, newest = (75, 80, 90) if major >= 13 else (52, 70, 90)
    others = [86, 89] if major >= 13 else [60, 75, 80, 86, 89]
    if toolkit.version >= (12, 8):
        others += [100, 120]
    yield headers(Build(toolkit, cuda_flags=cards(oldest)), PUBLIC_HEADERS)
    yield program(
        str(toolkit),
        Build(cxx),
        Build(toolkit, "-O2", 17, cards(oldest, oldest), makes_every_call=True),
        Build(
            toolkit,
            UNUSUAL,
            20 if major >= 12 else 17,
            f"{cards(newest, newest)} {FAST_KERNELS}",
            makes_every_call=True,
        ),
        Build(toolkit, cuda_flags=cards(middle, middle, *others)),
        simulator=simulator,
    )
    if toolkit.find("lib*/libnvrtc.so.*"):
        yield Check(f"NVRTC {major}.{toolkit.version[1]}", partial(check_nvrtc, toolkit))
