"""Machine code, annotated with how often it ran."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from .machine_code import Block
from .simulation import Launch

SYMBOL = re.compile(r"`\([$_][^)]*\)")
SHARED_ACCESSES = {"LDS", "STS", "LDGSTS", "LDSM", "ATOMS", "LD", "ST"}


def histogram(totals: Mapping[str, float], title: str) -> list[str]:
    whole = sum(totals.values())
    ranked = sorted(totals.items(), key=lambda item: -item[1])
    return [f"by {title}:", *(f"{n:10.2f} {n / whole:6.1%}  {name}" for name, n in ranked)]


def annotate(
    launch: Launch, blocks: Sequence[Block], executions: Mapping[int, float], matrices: int
) -> str:
    """Leaves out the blocks that never ran."""
    lines = [launch.name, "per matrix  address  PTX line"]
    by_opcode: dict[str, float] = defaultdict(float)
    by_function: dict[str, float] = defaultdict(float)
    for index, count in executions.items():
        block, share = blocks[index], count / matrices
        if index > 0:
            lines += [] if index - 1 in executions else ["       ..."]
            lines += [f"{label.rpartition('$')[2]}:" for label in block.labels]
        for each in block.instructions:
            text = f"{share:10.4f}  {each.address:>7}  {each.line or '':8}  "
            text += SYMBOL.sub("", each.text)
            profile = launch.lines.get(each.line or 0)
            if profile and profile.wavefronts and each.opcode in SHARED_ACCESSES:
                text += f"  // wavefronts {profile.wavefronts / profile.executions:.3g}"
                if profile.conflicts:
                    text += f", conflicts {profile.conflicts / profile.executions:.3g}"
            lines.append(text)
            by_opcode[each.opcode] += share
            by_function[block.function.rpartition("$")[2]] += share
    lines += histogram(by_function, "function") + histogram(by_opcode, "opcode")
    return "\n".join(lines) + "\n"
