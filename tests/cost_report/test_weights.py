"""The weighing of machine code, on listings whose true counts follow from their text."""

import unittest

from cost_report.machine_code import read_kernels
from cost_report.simulation import LineProfile
from cost_report.weights import FlowModel

PTX = {
    "int": "add.s32 %r1, %r1, 1;",
    "fma": "fma.rn.f32 %f1, %f1, %f2, %f3;",
    "div": "div.rn.f32 %f1, %f1, %f2;",
    "store": "st.global.f32 [%rd1], %f1;",
    "shuffle": "shfl.sync.idx.b32 %r1|%p1, %r1, %r2, 31, %r3;",
    "branch": "@%p1 bra $L__BB0_1;",
    "call": "call.uni",
    "ret": "ret;",
}


def weigh(ptx, machine_code, warps=1):
    """`ptx` is each line's kind, executions and divergences; the code names those lines."""
    listing = ["//--------------------- .text.kernel ---", "kernel:"]
    for address, text in enumerate(map(str.strip, machine_code.strip().splitlines())):
        if text.endswith(":"):
            listing.append(text)
            continue
        line, instruction = text.split(maxsplit=1)
        if line != "-":
            listing.append(f'\t//## File ".nv_debug_ptx_txt", line {line}')
        listing.append(f"  /*{address:04x}*/  {instruction} ;")
    blocks = read_kernels("\n".join(listing))["kernel"]
    profile = {line: LineProfile(*counts) for line, (_, *counts) in enumerate(ptx, 1) if counts[0]}
    weights = FlowModel(blocks, [PTX[kind] for kind, *_ in ptx]).weigh(warps, profile)
    return [weights.executions.get(index, 0) for index in range(len(blocks))], weights.misfit


class Weighing(unittest.TestCase):
    def check(self, ptx, machine_code, expected, warps=1):
        self.assertEqual(weigh(ptx, machine_code, warps), (expected, 0))

    def test_code_hoisted_from_a_loop_runs_once(self):
        ptx = [("int", 20), ("int", 20), ("int", 20), ("fma", 20), ("branch", 20), ("ret", 2)]
        code = """
            1 IADD3 R1, R1, 1
            2 IADD3 R2, R2, 1
            3 IADD3 R3, R3, 1
            .L_x_0:
            4 FFMA R4, R4, R5, R6
            5 @P0 BRA `(.L_x_0)
            6 EXIT
        """
        self.check(ptx, code, [2, 20, 2], warps=2)

    def test_a_loop_that_the_assembler_unrolled_runs_less_often(self):
        ptx = [("int", 1), ("fma", 12), ("int", 12), ("branch", 12), ("ret", 1)]
        code = """
            1 MOV R1, RZ
            .L_x_0:
            2 FFMA R4, R4, R5, R6
            2 FFMA R4, R4, R5, R6
            2 FFMA R4, R4, R5, R6
            3 IADD3 R1, R1, 3
            4 @P0 BRA `(.L_x_0)
            5 EXIT
        """
        self.check(ptx, code, [1, 4, 1])

    def test_predicated_instructions_are_issued_though_the_ptx_skipped_them(self):
        ptx = [("int", 1), ("store", 0), ("store", 0), ("branch", 8), ("ret", 1)]
        code = """
            1 MOV R1, RZ
            .L_x_0:
            2 @P1 STG.E [R2], R4
            3 @P1 STG.E [R2+4], R4
            4 @P0 BRA `(.L_x_0)
            5 EXIT
        """
        self.check(ptx, code, [1, 8, 1])

    def test_a_diverged_warp_runs_both_arms_and_what_follows_once(self):
        code = """
            1 @P0 BRA `(.L_x_0)
            2 IADD3 R1, R1, 1
            - BRA `(.L_x_1)
            .L_x_0:
            3 IADD3 R1, R1, 2
            .L_x_1:
            4 EXIT
        """
        self.check([("branch", 5, 3), ("int", 4), ("int", 4), ("ret", 5)], code, [5, 4, 4, 5], 5)

    def test_the_slow_path_of_a_division_is_not_taken(self):
        code = """
            1 MUFU.RCP R1, R2
            1 @!P0 BRA `(.L_x_0)
            1 CALL.REL.NOINC `($__internal_0_$slowpath)
            .L_x_0:
            2 EXIT
            $__internal_0_$slowpath:
            - FFMA R1, R1, R2, R3
            - RET.REL.NODEC R4 `(kernel)
        """
        self.check([("div", 3), ("ret", 3)], code, [3, 0, 3, 0], warps=3)

    def test_a_function_runs_once_for_each_call(self):
        code = """
            1 CALL.REL.NOINC `($kernel$helper)
            2 @P0 BRA P1, `(.L_x_0)
            3 CALL.REL.NOINC `($kernel$helper)
            .L_x_0:
            4 EXIT
            $kernel$helper:
            5 RET.REL.NODEC R4 `(kernel)
        """
        ptx = [("call", 4), ("branch", 4), ("call", 1), ("ret", 4), ("ret", 5)]
        self.check(ptx, code, [4, 4, 1, 4, 5], warps=4)

    def test_a_shuffle_is_not_confused_with_its_mask_check_or_its_divergent_copy(self):
        code = """
            1 MOV R1, RZ
            .L_x_0:
            2 REDUX.OR UR4, R9
            2 VOTEU.ANY UR5, UPT, PT
            2 @!P2 BRA.DIV UR4, `(.L_x_2)
            2 SHFL.IDX PT, R5, R14, R7, 0x1f
            .L_x_1:
            3 @!P0 CALL.REL.NOINC `(.L_x_3)
            3 BRA `(.L_x_0)
            .L_x_3:
            4 EXIT
            .L_x_2:
            2 SHFL.IDX PT, R5, R14, R7, 0x1f
            2 BRA `(.L_x_1)
        """
        ptx = [("int", 1), ("shuffle", 6), ("branch", 6), ("ret", 1)]
        self.check(ptx, code, [1, 6, 6, 6, 5, 1, 0])

    def test_a_profile_that_no_flow_explains_shows_as_a_misfit(self):
        weights, misfit = weigh([("store", 4), ("ret", 1)], "1 STG.E [R2], R4\n2 EXIT")
        self.assertEqual((weights, misfit), ([1], 0.75))
