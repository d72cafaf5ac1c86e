"""What the count of each PTX line says about the machine code that was made from it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from .machine_code import Block, Instruction

# The assembler moves plain instructions freely, arithmetic seldom, and those with effects never.
PLAIN, ARITHMETIC, EFFECT = 1, 4, 16

# PTX instructions that become exactly one of these machine instructions, in each copy of the code.
ANCHORS = [
    (re.compile(pattern), set(opcodes.split()), trust)
    for pattern, opcodes, trust in (
        (r"(fma|mad|mul|add|sub)\..*f(32|64)$", "FFMA FMUL FADD DFMA DMUL DADD", ARITHMETIC),
        (r"(rcp|div|sqrt|rsqrt)\..*f(32|64)$", "MUFU", ARITHMETIC),
        (r"ld\.(?!param|const|local)", "LD LDG LDS", ARITHMETIC),
        (r"st\.(?!param|local)", "ST STG STS", EFFECT),
        (r"cp\.async\.c[ag]", "LDGSTS", EFFECT),
        (r"(atom|red)\.", "ATOM ATOMG ATOMS RED REDG", EFFECT),
        (r"shfl\.", "SHFL", EFFECT),
        (r"vote\.", "VOTE", EFFECT),
        (r"redux\.", "REDUX", EFFECT),
        (r"bar(rier)?\.(sync|red)", "BAR", EFFECT),
        (r"call", "CALL", EFFECT),
    )
]
STATEMENT = re.compile(r"[\s{]*(?:@!?%?\w+\s+)?(call\b|[a-z][\w.:]*(?=\s+[^\s,]|;))")


@dataclass(frozen=True)
class Witness:
    """A PTX line that ran as often as these blocks together, each times its copies of the line."""

    line: int
    copies: tuple[tuple[int, int], ...]
    trust: int
    is_lower_bound: bool  # A predicated instruction is issued even where the PTX skipped it.


def witness_of(line: int, ptx: str, made: list[tuple[int, Instruction]]) -> Witness | None:
    statement = STATEMENT.match(ptx)
    if not statement:
        return None
    for pattern, opcodes, trust in ANCHORS if ptx.count(";") <= 1 else ():
        if pattern.match(statement[1]):
            if anchors := [(block, each) for block, each in made if each.opcode in opcodes]:
                copies = tuple(Counter(block for block, _ in anchors).items())
                return Witness(line, copies, trust, any(each.guard for _, each in anchors))
            break
    # The pieces of any other line cannot be told from copies of it.
    if len({block for block, _ in made}) > 1:
        return None
    return Witness(line, ((made[0][0], 1),), PLAIN, all(each.guard for _, each in made))


def find_witnesses(
    blocks: Sequence[Block], reachable: Sequence[int], ptx_lines: Sequence[str]
) -> list[Witness]:
    made_from = defaultdict(list)
    for index in reachable:
        for instruction in blocks[index].instructions:
            if instruction.line is not None and instruction.guard != "@!PT":
                made_from[instruction.line].append((index, instruction))
    found = (witness_of(line, ptx_lines[line - 1], made) for line, made in made_from.items())
    return [witness for witness in found if witness]
