"""Counts what the GPU kernels execute for each matrix, without a GPU.

Batch calls run on the simulator, which counts each line of PTX. Those counts then weigh the machine
code that ptxas makes of it. The figures are counts from a model, not timings.

It counts every combination of what the options name. With none, that is every operation at orders
4, 8, 16 and 32, in float, checked, on sm_90. That takes minutes; for a few kernels, try:

    scripts/cost-report --operation lu_factor,inverse --orders 16 --layout all

It needs nvcc. PIVLET_BUILD_DIR names the build folder that holds the simulator. It exits with 1 if
--check finds a regression, local memory on a usual path or a stack over 1 KiB, or if --geometry
finds a kernel over its floor or those limits, or if --in-kernel finds an unchecked call with a
stack or algebra that is slower than Eigen's. It exits with 2 if it cannot count or a result is
wrong. With --self-test as its first argument, it runs its own tests.
"""

import argparse
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from . import baseline, cases, geometry, in_kernels, tables, targets
from .architectures import ARCHITECTURES, REFERENCE_ARCHITECTURE
from .cases import Case
from .commands import ReportError
from .measure import Costs, Settings, measure
from .operations import OPERATIONS
from .toolchain import nvcc_version

LARGEST_ORDER = 512


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def order_list(text: str) -> list[int]:
    orders: list[int] = []
    for part in text.split(","):
        first, is_range, last = part.partition("-")
        smallest, largest = int(first), int(last if is_range else first)
        if not 1 <= smallest <= largest <= LARGEST_ORDER:
            raise ValueError
        orders += range(smallest, largest + 1)
    return orders


def names_among(known: Iterable[object]) -> Callable[[str], list[str]]:
    choices = list(map(str, known))

    def parse(text: str) -> list[str]:
        names = choices if text == "all" else text.split(",")
        if not set(names) <= set(choices):
            raise argparse.ArgumentTypeError(f"choose all, or from {', '.join(choices)}")
        return names

    return parse


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/cost-report",
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument_group(
        "what to count; NAMES is a list such as a,b, or all"
    ).add_argument

    def add_names(flag: str, known: Iterable[object], default: object) -> argparse.Action:
        text = f"{', '.join(map(str, known))} (default: {default})"
        return add(flag, action="extend", type=names_among(known), metavar="NAMES", help=text)

    selectors = [
        add_names("--operation", OPERATIONS, "all"),
        add("--orders", type=order_list, help="such as 8,13-16 (default: 4,8,16,32)"),
        add_names("--arch", ARCHITECTURES, REFERENCE_ARCHITECTURE),
        add_names("--type", cases.PRECISIONS, "float"),
        add_names("--mode", cases.MODES, "checked"),
        add_names("--layout", cases.LAYOUTS, "row"),
        add_names("--extent", cases.EXTENTS, "static"),
        add_names("--kind", cases.MADE_DATA, "clean, and dominant for solve"),
        add("--data", type=Path, metavar="DIR", help="add the poses and Pele systems in DIR"),
        add("--count", type=positive, help="matrices in a batch; it should fill whole blocks"),
    ]
    add = parser.add_mutually_exclusive_group().add_argument
    add("--listing", action="store_true", help="also print the machine code, with its counts")
    add("--markdown", action="store_true", help="print the performance page's short tables")
    add("--geometry", action="store_true", help="count the geometry kernels, on sm_90 or --arch")
    add("--in-kernel", action="store_true", help="count calls inside kernels, also beside Eigen")
    add("--check", action="store_true", help="fail on a regression, local memory or a deep stack")
    add("--update", action="store_true", help="rewrite the baseline")
    add = parser.add_argument
    add("--keep", type=Path, metavar="DIR", help="leave the PTX and the cubins there")
    add("--jobs", type=positive, default=os.cpu_count() or 1, help="programs at a time")

    options = parser.parse_args()
    if (options.check or options.update) and any(getattr(options, s.dest) for s in selectors):
        # A kernel's code can depend on what is compiled with it.
        parser.error("--check and --update always count the baseline's cases")
    options.arch = sorted(set(map(int, options.arch or [REFERENCE_ARCHITECTURE])))
    return options


def choose_cases(options: argparse.Namespace) -> dict[int, list[Case]]:
    if options.check or options.update:
        return cases.guarded()
    chosen = cases.combine(
        options.operation or OPERATIONS,
        options.orders or cases.MAIN_ORDERS,
        options.type or ["float"],
        options.mode or ["checked"],
        options.layout or ["row"],
        options.extent or ["static"],
        [*(options.kind or ["clean"]), *(cases.REAL_DATA if options.data else [])],
    )
    if not options.kind:  # It has a target of its own on such data.
        solves = (replace(case, data="dominant") for case in chosen if case.operation == "solve")
        chosen += [case for case in solves if case.exists]
    chosen += [other for case in chosen for other in targets.on_plain_input(case).values()]
    if not chosen:
        raise ReportError("these options leave nothing to count")
    return dict.fromkeys(options.arch, cases.in_table_order(chosen))


def count(chosen: Mapping[int, Sequence[Case]], options: argparse.Namespace) -> dict[int, Costs]:
    settings = Settings(options.count, options.data, options.listing)
    with TemporaryDirectory() as folder:
        try:
            return measure(chosen, settings, Path(folder), options.jobs)
        finally:
            if options.keep:
                options.keep.mkdir(parents=True, exist_ok=True)
                for file in Path(folder).glob("sm_*.*"):
                    shutil.copy(file, options.keep)


def check(options: argparse.Namespace) -> int:
    recorded = baseline.from_text(baseline.PATH.read_text())
    compiler = nvcc_version() if shutil.which("nvcc") else "missing"
    if compiler != recorded.compiler:
        print(f"cost check skipped: it needs nvcc {recorded.compiler}, and this one is {compiler}")
        return 0
    results = count(choose_cases(options), options)
    in_kernel = in_kernels.measure(options.jobs, with_eigen=False)
    if broken := [*targets.broken_limits(results), *in_kernels.broken_limits(in_kernel)]:
        print(*broken, "cost check failed; no baseline excuses these", sep="\n")
        return 1
    counted = baseline.from_costs(compiler, results)
    found = list(baseline.regressions(recorded, counted))
    found += baseline.regressions(
        baseline.from_text(baseline.IN_KERNEL_PATH.read_text()),
        baseline.from_in_kernel(compiler, in_kernel),
    )
    if found:
        print(*found, "cost check failed; if that is meant, run with --update", sep="\n")
        return 1
    changed = sum(row != recorded.rows[case] for case, row in counted.rows.items())
    print(f"cost check passed: {len(counted.rows)} cases, and {changed} differ from the baseline")
    return 0


def count_geometry(options: argparse.Namespace) -> int:
    print(tables.LEGEND, "share: of the floor, in instructions or in wavefronts.", sep="")
    has_miss = False
    for architecture in options.arch:
        kernels = geometry.measure(architecture)
        print(f"\nsm_{architecture}\n{geometry.report(kernels)}", end="")
        has_miss |= any(kernel.misses for kernel in kernels)
    return 1 if has_miss else 0


def count_in_kernels(options: argparse.Namespace) -> int:
    costs = in_kernels.measure(options.jobs, with_eigen=True)
    broken = list(in_kernels.broken_limits(costs))
    print(in_kernels.report(costs), *broken, sep="\n")
    return 1 if broken else 0


def main() -> int:
    options = parse_options()
    if options.in_kernel:
        return count_in_kernels(options)
    if options.geometry:
        return count_geometry(options)
    if options.check:
        return check(options)
    results = count(choose_cases(options), options)
    if options.update:
        recorded = baseline.from_text(baseline.PATH.read_text())
        counted = baseline.from_costs(nvcc_version(), results)
        baseline.PATH.write_text(baseline.to_text(baseline.with_known_noise(recorded, counted)))
        in_kernel = baseline.from_in_kernel(nvcc_version(), in_kernels.measure(options.jobs, False))
        baseline.IN_KERNEL_PATH.write_text(baseline.to_text(in_kernel))
    if options.listing:
        for architecture, costs in results.items():
            for case, cost in costs.items():
                print(f"== sm_{architecture} {case}\n{cost.listing}")
    print((tables.markdown_report if options.markdown else tables.full_report)(results), end="")
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (ReportError, OSError) as failure:
        print(f"cost-report: {failure}", file=sys.stderr)
        sys.exit(2)
