"""Reads nvdisasm's listing into basic blocks and the edges between them."""

import re
from dataclasses import dataclass, field

from .commands import ReportError

INSTRUCTION = re.compile(r"\s+/\*([0-9a-f]+)\*/\s+((@\S+)?\s*([A-Z][\w.]*).*?)\s*;")
LOCAL_LABEL = re.compile(r"\.L_\w+")
CALLEE = re.compile(r"`\((.+)\)")
PREDICATE_OPERAND = re.compile(r"\s!?U?P\d,")
JUMPS = {"BRA", "BRX", "BRXU", "JMP", "JMX"}
ENDS = {"EXIT", "RET", "BPT", "KILL"}
BLOCK_ENDS = JUMPS | ENDS | {"CALL"}


@dataclass(frozen=True, slots=True)
class Instruction:
    address: str
    text: str
    guard: str | None
    mnemonic: str  # With its modifiers, as in LDS.128.
    opcode: str
    line: int | None  # In the PTX. The assembler's own subroutines have none.


@dataclass
class Block:
    function: str
    labels: list[str] = field(default_factory=list)
    instructions: list[Instruction] = field(default_factory=list)
    successors: list[int] = field(default_factory=list)
    may_leave: bool = False  # Its function.
    callee: int | None = None  # The entry of the function that its last instruction calls.


def split_into_blocks(lines: list[str]) -> list[Block]:
    blocks = [Block("")]
    ptx_line = None
    for text in lines:
        if found := INSTRUCTION.match(text):
            address, whole, guard, mnemonic = found.groups()
            opcode = mnemonic.partition(".")[0]
            blocks[-1].instructions.append(
                Instruction(address, whole, guard, mnemonic, opcode, ptx_line)
            )
            if opcode in BLOCK_ENDS:
                blocks.append(Block(blocks[-1].function))
        elif "//## File" in text:
            ptx_line = int(text.rpartition(" ")[2])
        elif text.endswith(":"):
            if blocks[-1].instructions:
                blocks.append(Block(blocks[-1].function))
            blocks[-1].labels.append(text[:-1])
            if not text.startswith("."):
                blocks[-1].function = text[:-1]
                ptx_line = None
    return [block for block in blocks if block.instructions]


def connect(blocks: list[Block]) -> None:
    index_of = {label: index for index, block in enumerate(blocks) for label in block.labels}
    for index, block in enumerate(blocks):
        last = block.instructions[-1]
        goes_on = last.guard is not None
        targets = LOCAL_LABEL.findall(last.text)
        if last.mnemonic.startswith("BRA.DIV"):
            # It leads to a slow copy of a collective, for lanes that have not reconverged.
            goes_on = True
        elif last.opcode in JUMPS or (last.opcode == "CALL" and targets):
            if not targets:
                raise ReportError(f"cannot tell where this leads: {last.text}")
            block.successors = sorted({index_of[target] for target in targets})
            goes_on = goes_on or bool(PREDICATE_OPERAND.search(last.text))
        elif last.opcode in ENDS:
            block.may_leave = True
        else:
            goes_on = True
            if last.opcode == "CALL" and (callee := CALLEE.search(last.text)):
                block.callee = index_of.get(callee[1])
        if goes_on and index + 1 < len(blocks) and index + 1 not in block.successors:
            block.successors.append(index + 1)


def read_kernels(listing: str) -> dict[str, list[Block]]:
    """Each kernel's blocks, its entry first, with those of the functions that it calls."""
    kernels = {}
    for section in listing.split("//--------------------- .text.")[1:]:
        blocks = split_into_blocks(section.splitlines())
        connect(blocks)
        kernels[section.split(maxsplit=1)[0]] = blocks
    return kernels
