"""The whole chain, from nvcc to a cost."""

import shutil
import sys
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

from cost_report.commands import run
from cost_report.measure import AssembledKernels
from cost_report.simulation import prepare_simulator, profile_program

WARPS, ROUNDS, STEPS = 2, 7, 45


@unittest.skipUnless(shutil.which("nvcc"), "there is no nvcc")
class KnownKernel(unittest.TestCase):
    def test_the_counts_are_those_of_the_source(self):
        prepare_simulator()
        with TemporaryDirectory() as name:
            folder = Path(name)
            source = Path(__file__).with_name("known_kernel.cu")
            flags = ("-arch=compute_80", "-cudart=shared", "--no-compress", "--no-device-link")
            run("nvcc", *flags, "--keep", source, "-o", "known", folder=folder)
            _, launches = profile_program(folder / "known", 80, folder)
            for architecture, most_warps in ((80, 64), (90, 64), (120, 48)):
                with self.subTest(architecture):
                    symbols = {launch.symbol for launch in launches}
                    kernels = AssembledKernels(folder / "known_kernel.ptx", architecture, symbols)
                    first = kernels.cost(1, 1, launches[:1], has_listing=True)
                    self.check(first, most_warps)
                    both = kernels.cost(1, 1, launches, has_listing=False)
                    self.assertEqual(both.threads, 64)  # The first kernel is the busiest.
                    self.assertEqual((both.stack_bytes, both.local_accesses), (2048, 2))

    def check(self, cost, most_warps):
        histogram = cost.listing.partition("by opcode:\n")[2].splitlines()
        executed = {opcode: float(count) for count, _, opcode in map(str.split, histogram)}
        self.assertAlmostEqual(executed["FFMA"], WARPS * ROUNDS * STEPS, places=1)
        self.assertEqual(executed["RET"], ROUNDS)  # Only the first warp calls.
        self.assertEqual(executed["BAR"], WARPS)
        self.assertEqual(cost.doubles, 3 * ROUNDS)  # A product and two conversions.
        self.assertEqual(cost.shuffles, WARPS * ROUNDS)
        # Each warp's store and load hit every other bank twice.
        self.assertEqual(cost.conflicts, WARPS * 2)
        self.assertEqual(cost.wavefronts, WARPS * 4 + cost.shuffles)
        self.assertEqual((cost.threads, cost.shared_bytes), (64, 512))
        self.assertEqual(cost.resident_warps, most_warps)
        self.assertEqual((cost.local_accesses, cost.stack_bytes, cost.misfit), (0, 0, 0))
        # The loop is unrolled at least four times, so it adds less than its arithmetic.
        self.assertLess(cost.instructions, 2 * executed["FFMA"])


@unittest.skipUnless(shutil.which("nvcc"), "there is no nvcc")
class CommandLine(unittest.TestCase):
    def test_a_solve_is_counted_without_the_call_that_makes_its_factors(self):
        options = "--arch 89 --mode unchecked --operation lu_solve --orders 2 --layout pointers"
        report = run(sys.executable, "-m", "cost_report", *options.split(), "--listing").stdout
        self.assertIn("by opcode:", report)
        self.assertIn("lu_solve_operation", report)
        self.assertNotIn("lu_factor_operation", report)
        self.assertRegex(report, r"\nfloat lu_solve unchecked 2 pointers static +\d.* layout=\d")
