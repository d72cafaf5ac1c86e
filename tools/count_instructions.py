"""Count the machine instructions that the GPU kernels issue for each matrix.

The kernels are fully unrolled, so the count is the length of the code up to its first
unconditional exit, over the matrices in a warp. It includes the calls to the rare paths (other
layouts, the batch's tail, the careful path) but not their bodies. It is a count, not a timing.

Needs nvcc, cuobjdump and nvdisasm on the PATH. Exits 1 if a checked solve issues more than half
of MAGMA's instructions, or if any kernel's usual path touches local memory.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WARP_SIZE = 32

# The register kernel of MAGMA's gesv_batched_small (April 2026), counted the same way for sm_90
# with nvcc 13.0. It also writes the factors and the pivots.
MAGMA = {
    "float": {4: 378, 8: 856, 16: 2061, 32: 5580},
    "double": {4: 448, 8: 1002, 16: 2490, 32: 6921},
}

KERNEL_NAME = re.compile(
    r"tuned_(?P<operation>inverse|solve)I(?P<type>[fd])Lb(?P<checked>[01])E"
    r".*kernel_shapeILi\d+ELi(?P<lanes>\d+)ELi(?P<rows>\d+)E"
)
INSTRUCTION = re.compile(r"^\s+/\*([0-9a-f]{4,})\*/\s+(.*?)\s*;", re.MULTILINE)


@dataclass(frozen=True, order=True)
class Kernel:
    precision: str
    operation: str
    order: int
    checked: bool
    lanes: int
    instructions: float
    local_accesses: int
    registers: int
    shared_bytes: int

    @property
    def magma(self) -> int | None:
        return MAGMA[self.precision].get(self.order) if self.operation == "solve" else None


def output_of(*command: str | Path) -> str:
    try:
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    except FileNotFoundError:
        sys.exit(f"{command[0]} is not on the PATH; it is part of the CUDA Toolkit")


def usual_path(listing: str) -> list[str]:
    """Return the instructions up to the first unconditional exit, which must hold no loop."""
    path = []
    for address, text in INSTRUCTION.findall(listing):
        path.append(text)
        branch = re.search(r"\bBRA\b.*0x([0-9a-f]+)", text)
        if branch and int(branch[1], 16) <= int(address, 16):
            sys.exit("a kernel's usual path has a loop, so its length is not its cost")
        if text == "EXIT":
            break
    return path


def read_kernels(cubin: Path) -> list[Kernel]:
    usage = output_of("cuobjdump", "-res-usage", cubin)
    kernels = []
    for listing in output_of("cuobjdump", "-sass", cubin).split("Function : ")[1:]:
        name = listing.split()[0]
        shape = KERNEL_NAME.search(name)
        resources = re.search(re.escape(name) + r":\s+REG:(\d+) .*?SHARED:(\d+)", usage)
        if not shape or not resources:
            sys.exit(f"cannot tell what this kernel is: {name}")
        path = usual_path(listing)
        lanes = int(shape["lanes"])
        kernels.append(
            Kernel(
                precision="float" if shape["type"] == "f" else "double",
                operation=shape["operation"],
                order=lanes * int(shape["rows"]),
                checked=shape["checked"] == "1",
                lanes=lanes,
                instructions=len(path) * lanes / WARP_SIZE,
                local_accesses=sum(bool(re.search(r"\b(LDL|STL)\b", text)) for text in path),
                registers=int(resources[1]),
                shared_bytes=int(resources[2]),
            )
        )
    return sorted(kernels)


def print_table(kernels: list[Kernel]) -> None:
    print(f"{'':29}lanes  instructions  MAGMA  registers  local accesses  shared bytes a block")
    for kernel in kernels:
        mode = "checked" if kernel.checked else "unchecked"
        print(
            f"{kernel.precision:7}{kernel.operation:8}{kernel.order:2}  {mode:10}{kernel.lanes:5}"
            f"{kernel.instructions:14.1f}{kernel.magma or '':7}{kernel.registers:11}"
            f"{kernel.local_accesses:16}{kernel.shared_bytes:22}"
        )


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--architecture", default="sm_90")
    parser.add_argument("--keep", type=Path, help="where to leave the cubin, for a closer look")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        cubin = options.keep or Path(folder, "kernels.cubin")
        flags = ["-std=c++17", f"-arch={options.architecture}", f"-I{ROOT / 'include'}"]
        output_of("nvcc", *flags, "-cubin", "-o", cubin, ROOT / "tools" / "counted_kernels.cu")
        kernels = read_kernels(cubin)
    print_table(kernels)
    too_slow = any(k.checked and k.magma and k.instructions > k.magma / 2 for k in kernels)
    return 1 if too_slow or any(k.local_accesses for k in kernels) else 0


if __name__ == "__main__":
    sys.exit(main())
