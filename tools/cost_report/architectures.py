"""What a multiprocessor of each architecture holds, from the CUDA programming guide's tables."""

from dataclasses import dataclass

WARP_SIZE = 32
RESERVED_SHARED_BYTES = 1024  # For each block.
SHARED_GRANULE = 128
SCHEDULERS = 4
REGISTERS_PER_SCHEDULER = 16384
REGISTER_GRANULE = 8


def round_up(value: int, step: int) -> int:
    return -(-value // step) * step


@dataclass(frozen=True)
class Multiprocessor:
    warps: int
    blocks: int
    shared_bytes: int

    def resident_warps(self, threads: int, registers: int, shared_bytes: int) -> int:
        """Of a kernel with these threads and shared bytes a block, and registers a thread."""
        block_warps = round_up(threads, WARP_SIZE) // WARP_SIZE
        warp_registers = round_up(registers, REGISTER_GRANULE) * WARP_SIZE
        return block_warps * min(
            self.blocks,
            self.warps // block_warps,
            REGISTERS_PER_SCHEDULER // warp_registers * SCHEDULERS // block_warps,
            self.shared_bytes // round_up(shared_bytes + RESERVED_SHARED_BYTES, SHARED_GRANULE),
        )


ARCHITECTURES = {
    80: Multiprocessor(warps=64, blocks=32, shared_bytes=164 * 1024),
    89: Multiprocessor(warps=48, blocks=24, shared_bytes=100 * 1024),
    90: Multiprocessor(warps=64, blocks=32, shared_bytes=228 * 1024),
    100: Multiprocessor(warps=64, blocks=32, shared_bytes=228 * 1024),
    120: Multiprocessor(warps=48, blocks=24, shared_bytes=100 * 1024),
}
REFERENCE_ARCHITECTURE = 90  # The floors and the targets are an H100's.
