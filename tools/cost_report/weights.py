"""Estimates how often warps ran each block of machine code, from how often they ran the PTX.

The assembler predicates, hoists, unrolls and copies code, so no single line can be trusted. The
estimate is the flow of warps through the blocks that contradicts the lines least, by the sum of
absolute differences. Where the lines say nothing, as about a division's slow path, it takes the
cheapest way.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from .evidence import EFFECT, Witness, find_witnesses
from .linear_program import INFINITY, LinearProgram
from .machine_code import Block
from .simulation import LineProfile

# Prices in the fit, where contradicting one plain line once costs 1.
INSTRUCTION_PRICE = 1e-4
REJOINING_PRICE = 0.2
SEEN_DIVERGENCE_PRICE = 0.01
UNSEEN_DIVERGENCE_PRICE = 4


@dataclass(frozen=True)
class Weights:
    executions: dict[int, float]  # By block, for those that ran.
    misfit: float  # The share of stores, calls and collectives that the flow contradicts.


def reachable_blocks(blocks: Sequence[Block], enters: Callable[[int], bool]) -> list[int]:
    found, pending = {0}, [0]
    while pending:
        block = blocks[pending.pop()]
        called = [block.callee] if block.callee is not None and enters(block.callee) else []
        for index in {*block.successors, *called} - found:
            found.add(index)
            pending.append(index)
    return sorted(found)


class FlowModel:
    """One kernel's machine code, ready to be weighed for any launch."""

    def __init__(self, blocks: Sequence[Block], ptx_lines: Sequence[str]) -> None:
        self.blocks = blocks
        self.witnesses = find_witnesses(blocks, reachable_blocks(blocks, lambda _: True), ptx_lines)
        self.lines = [{each.line for each in block.instructions if each.line} for block in blocks]
        self.function_lines: dict[str, set[int]] = defaultdict(set)
        for block, lines in zip(blocks, self.lines, strict=True):
            self.function_lines[block.function] |= lines

    def weigh(self, warps: int, profile: Mapping[int, LineProfile]) -> Weights:
        def may_have_run(entry: int) -> bool:
            lines = self.function_lines[self.blocks[entry].function]
            return not lines or not lines.isdisjoint(profile)

        program = LinearProgram()
        runs = {
            index: program.variable(INSTRUCTION_PRICE * len(self.blocks[index].instructions))
            for index in reachable_blocks(self.blocks, may_have_run)
        }
        diverged = {line for line, counted in profile.items() if counted.divergences}
        self.add_flow(program, runs, warps, diverged)
        seen = [
            (witness, profile[witness.line].executions if witness.line in profile else 0)
            for witness in self.witnesses
            if any(block in runs for block, _ in witness.copies)
        ]
        add_witnesses(program, runs, seen)

        values = program.solve()
        rounded = ((index, round(values[variable], 4)) for index, variable in runs.items())
        executions = {index: value for index, value in rounded if value > 0}
        return Weights(executions, misfit(executions, seen))

    def add_flow(
        self, program: LinearProgram, runs: Mapping[int, int], warps: int, diverged: set[int]
    ) -> None:
        """A warp that diverges takes two edges out of a block, and later two edges into one."""

        def edge_from(source: int) -> int:
            edge = program.variable()
            program.require(0, [(runs[source], 1), (edge, -1)], INFINITY)
            return edge

        start = program.variable()
        program.require(warps, [(start, 1)], warps)
        arrivals: dict[int, list[int]] = defaultdict(list, {0: [start]})
        for index, run in runs.items():
            block = self.blocks[index]
            if len(block.successors) == 1 and not block.may_leave and index not in block.successors:
                edges = [run]
            else:
                edges = [edge_from(index) for _ in range(len(block.successors) + block.may_leave)]
                was_seen = not diverged.isdisjoint(self.lines[index])
                split = program.variable(
                    SEEN_DIVERGENCE_PRICE if was_seen else UNSEEN_DIVERGENCE_PRICE
                )
                program.require(0, [(run, -1), (split, -1), *((edge, 1) for edge in edges)], 0)
            for successor, edge in zip(block.successors, edges, strict=False):
                arrivals[successor].append(edge)
            if block.callee is not None and block.callee in runs:
                is_optional = block.instructions[-1].guard
                arrivals[block.callee].append(edge_from(index) if is_optional else run)

        for index, run in runs.items():
            terms = [(run, -1), *((edge, 1) for edge in arrivals[index])]
            if len(arrivals[index]) > 1:
                terms.append((program.variable(REJOINING_PRICE), -1))
                for edge in arrivals[index]:
                    program.require(0, [(run, 1), (edge, -1)], INFINITY)
            program.require(0, terms, 0)


def add_witnesses(
    program: LinearProgram, runs: Mapping[int, int], seen: Sequence[tuple[Witness, int]]
) -> None:
    claims: Counter[tuple[tuple[tuple[int, int], ...], bool, int]] = Counter()
    for witness, count in seen:
        claims[witness.copies, witness.is_lower_bound, count] += witness.trust
    for (copies, is_lower_bound, count), trust in claims.items():
        shortfall = program.variable(trust)
        excess = program.variable(0 if is_lower_bound else trust)
        terms = [(runs[block], number) for block, number in copies if block in runs]
        program.require(count, [*terms, (shortfall, 1), (excess, -1)], count)


def misfit(executions: Mapping[int, float], seen: Sequence[tuple[Witness, int]]) -> float:
    contradicted = total = 0.0
    for witness, count in seen:
        if witness.trust == EFFECT:
            excess = sum(executions.get(block, 0) * n for block, n in witness.copies) - count
            contradicted += max(-excess, 0) if witness.is_lower_bound else abs(excess)
            total += count
    return contradicted / max(total, 1)
