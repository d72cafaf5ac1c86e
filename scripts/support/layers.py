"""Checks that the library's includes point one way, and that only it includes detail/."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = ROOT / "include/pivlet"
# A header may include its own layer and those before it. The public types belong to the first.
FRAMEWORK = [
    "base",
    "call",
    "context",
    "cpu",
    "gpu",
    "kernel",
    "triangular",
    "recovery",
    "orthogonal",
]
PUBLIC_TYPES = {
    *("backend", "batch_view", "error", "layout", "matrix", "options", "quaternion_types"),
    *("item_access", "operators", "results", "status", "version", "view", "workspace"),
}
# Every other folder of detail/ is a family, which may include the framework and these families.
FAMILY_NEEDS = {
    "cholesky": {"lu"},
    "geometry": {"lu"},
    "products": {"geometry"},
    "eigen": {"geometry"},
    "svd": {"geometry", "lu"},
    "least_squares": {"svd"},
}
PUBLIC_CALLS, INTEROP = "the public calls", "interop"
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]pivlet/([\w/]+\.hpp)[">]', re.MULTILINE)


def layer_of(header: Path) -> str:
    """`header` is relative to the library's folder."""
    if len(header.parts) == 1:
        return "base" if header.stem in PUBLIC_TYPES else PUBLIC_CALLS
    return header.parts[1 if header.parts[0] == "detail" else 0]


def may_include(layer: str, other: str) -> bool:
    if layer in (other, INTEROP):
        return True
    if layer == PUBLIC_CALLS:
        return other != INTEROP
    if layer in FRAMEWORK:
        is_other_backend = {layer, other} == {"cpu", "gpu"}
        return other in FRAMEWORK[: FRAMEWORK.index(layer)] and not is_other_backend
    return other in FRAMEWORK or other in FAMILY_NEEDS.get(layer, ())


def faults_in(file: Path) -> Iterator[str]:
    text = file.read_text()
    included = [Path(name) for name in INCLUDE.findall(text)]
    if LIBRARY not in file.parents:
        yield from (f"includes the private {name}" for name in included if "detail" in name.parts)
        return
    layer = layer_of(file.relative_to(LIBRARY))
    for name in included:
        if not may_include(layer, layer_of(name)):
            yield f"{layer} may not include {name}, which is in {layer_of(name)}"
    # Outside the build's own namespace, the linker could swap one build's function for another's.
    if re.search(r"^(inline )?namespace (pivlet::detail|PIVLET_BUILD)", text, re.MULTILINE):
        yield "open namespaces with PIVLET_API_BEGIN or PIVLET_NAMESPACE_BEGIN"
    if layer == PUBLIC_CALLS and "\nnamespace pivlet {" in text:
        yield "public calls lie between PIVLET_API_BEGIN and PIVLET_API_END"


def main() -> int:
    public_users = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    for suffix in ("cpp", "hpp", "cu", "cuh"):
        public_users += (ROOT / "examples").rglob(f"*.{suffix}")
    files = [*LIBRARY.rglob("*.hpp"), *public_users]
    faults = [f"{file.relative_to(ROOT)}: {fault}" for file in files for fault in faults_in(file)]
    print(*faults, sep="\n", end="\n" if faults else "")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
