"""The baseline, the targets and the occupancy."""

import unittest
from dataclasses import replace

from cost_report import baseline, tables, targets
from cost_report.architectures import ARCHITECTURES
from cost_report.cases import Case
from cost_report.measure import Cost

CASE = Case("float", "solve", "checked", 16)
COST = Cost(
    instructions=400,
    doubles=0,
    nops=0,
    ptx_instructions=500,
    local_accesses=0,
    wavefronts=100 / 3,
    shuffles=10,
    conflicts=0,
    traffic=1.01,
    registers=100,
    spill_bytes=100,
    stack_bytes=1024,
    shared_bytes=1024,
    threads=64,
    resident_warps=16,
    misfit=0,
)


def regressions(costs):
    recorded = baseline.to_text(baseline.from_costs("1.0", {90: {CASE: COST}}))
    counted = baseline.from_costs("1.0", {90: costs})
    return list(baseline.regressions(baseline.from_text(recorded), counted))


class Baseline(unittest.TestCase):
    def test_it_is_read_as_it_was_written(self):
        written = baseline.from_costs("13.0.88", {80: {CASE: COST}, 90: {CASE: COST}})
        self.assertEqual(baseline.from_text(baseline.to_text(written)), written)

    def test_gains_and_small_losses_pass(self):
        for change in ({}, {"instructions": 411}, {"instructions": 9}, {"resident_warps": 32}):
            self.assertEqual(regressions({CASE: replace(COST, **change)}), [])

    def test_a_loss_over_three_percent_and_any_new_spill_or_conflict_fail(self):
        worse = {
            "instructions": 413,
            "doubles": 1,
            "wavefronts": 35.1,
            "conflicts": 0.001,
            "traffic": 1.07,
            "local_accesses": 0.001,
            "spill_bytes": 104,
            "registers": 106,
            "resident_warps": 15,
        }
        for name, value in worse.items():
            [message] = regressions({CASE: replace(COST, **{name: value})})
            self.assertIn(f"sm_90 {CASE}: {name} went from", message)

    def test_an_update_ignores_only_a_small_gain_in_conflicts(self):
        def with_conflicts(count):
            return baseline.from_costs("1.0", {90: {CASE: replace(COST, conflicts=count)}})

        for counted, kept in ((19, 20), (17, 17), (0, 0), (21, 21)):
            updated = baseline.with_known_noise(with_conflicts(20), with_conflicts(counted))
            self.assertEqual(updated, with_conflicts(kept))

    def test_a_changed_list_of_cases_fails(self):
        added, dropped = regressions({replace(CASE, order=8): COST})
        self.assertIn("not in the baseline", added)
        self.assertIn("no longer counted", dropped)


class Targets(unittest.TestCase):
    def test_each_ratio_is_held_to_its_own_limit(self):
        plain = Case("float", "solve", "checked", 32)
        for kind, change, other_change, limit in (
            ("cliff", {"order": 17}, {}, 1.15),
            ("run-time", {"extent": "run-time"}, {}, 1.3),
            ("orders", {"extent": "orders"}, {}, 1.3),
            ("layout", {"layout": "pointers"}, {"layout": "column"}, 1.3),
            ("over-LU", {"operation": "solve_positive_definite"}, {}, 0.7),
            ("twin", {"operation": "cholesky"}, {"operation": "lu_factor"}, 1),
            ("double", {"precision": "double"}, {}, 1.5),
            ("complex", {"precision": "complex-double"}, {"precision": "double"}, 4.5),
            ("arch", {}, {}, 1.35),
            ("doubtful", {"data": "doubtful"}, {}, 3),
            ("real", {"data": "pele"}, {}, 1.3),
            ("structure", {"data": "banded"}, {"data": "gaussian"}, 2),
            ("thin", {"data": "thin-300"}, {"data": "gaussian"}, 5),
        ):
            case, architecture = replace(plain, **change), 120 if kind == "arch" else 90
            for factor, expected in ((0.99, []), (1.01, [kind])):
                results = {90: {replace(plain, **other_change): COST}, 120: {}}
                results[architecture][case] = replace(COST, instructions=400 * limit * factor)
                self.assertEqual(targets.misses(case, architecture, results), expected)

    def test_a_target_follows_the_type_the_data_and_the_twin(self):
        for change, expected in (
            ({}, 480),
            ({"data": "dominant"}, 370),
            ({"data": "doubtful"}, None),
            ({"mode": "unchecked"}, 320),
            ({"precision": "complex-double"}, 3240),
            ({"operation": "cholesky_solve"}, 220),
            ({"operation": "cholesky"}, 320),
        ):
            self.assertEqual(targets.target(replace(CASE, **change)), expected)

    def test_local_memory_on_the_usual_path_and_a_deep_stack_break_the_limits(self):
        def broken(case, **change):
            return list(targets.broken_limits({120: {case: replace(COST, **change)}}))

        doubtful = replace(CASE, data="doubtful")
        self.assertEqual(broken(CASE), [])
        self.assertEqual(broken(doubtful, local_accesses=3), [])
        [message] = broken(CASE, local_accesses=0.01)
        self.assertIn(f"sm_120 {CASE}: 0.01 local accesses", message)
        for case in (CASE, doubtful):
            [message] = broken(case, stack_bytes=1032)
            self.assertIn("a stack of 1032 bytes", message)

    def test_misses_are_marked_in_both_reports(self):
        results = {90: {CASE: replace(COST, instructions=481, resident_warps=11)}}
        self.assertTrue(tables.full_report(results).endswith(" instructions warps\n"))
        self.assertIn("| 356 | 2,061 | 480 | **481** |", tables.markdown_report(results))
        first_table = tables.markdown_report(results).split("\n\n")[1]
        self.assertTrue(first_table.endswith("| solve |  |  | **481** (480) |  |"))

    def test_the_scarcest_resource_limits_the_resident_warps(self):
        for architecture, threads, registers, shared_bytes, warps in (
            (90, 256, 32, 0, 64),
            (89, 256, 32, 0, 48),
            (89, 32, 32, 0, 24),
            (120, 32, 32, 0, 24),
            (120, 64, 32, 24 * 1024, 8),
            (90, 64, 168, 0, 12),
            (90, 64, 169, 0, 8),
            (80, 128, 32, 40 * 1024, 16),
            (80, 128, 32, 40 * 1024 + 1, 12),
        ):
            multiprocessor = ARCHITECTURES[architecture]
            self.assertEqual(multiprocessor.resident_warps(threads, registers, shared_bytes), warps)
