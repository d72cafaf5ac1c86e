"""Runs invert_mpi under Open MPI's launcher, on this machine alone."""

import os
import re
import subprocess

import numpy as np
from harness import (
    BACKEND,
    LAUNCHER,
    NON_FINITE,
    ON_SIMULATOR,
    PROGRAMS,
    SINGULAR,
    Outcome,
    ProgramTest,
    well_conditioned,
)

ONE_MACHINE = {
    "OMPI_MCA_plm": "isolated",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_osc": "sm",
    "OMPI_MCA_oob_tcp_if_include": "127.0.0.0/8",
    "HWLOC_COMPONENTS": "-gl,-opencl",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}
OUTPUTS = ["--backend", BACKEND, "--out", "x.npy", "--status", "s.npy"]


def mixed(count, n=4, dtype=np.float32):
    matrices = well_conditioned((count, n, n), dtype)
    matrices[5::7, 1] = 0
    matrices[-1, 0, 0] = np.nan
    return matrices


class MpiTest(ProgramTest):
    def mpirun(self, ranks, *arguments, each=None):
        """`each` maps a rank to what `env` takes before the program: settings, or a folder."""
        command = [os.environ["PIVLET_MPIRUN"], "--quiet", "--bind-to", "none"]
        for rank in range(ranks):
            own = [*(each or {}).get(rank, []), "LD_PRELOAD=" + os.environ["PIVLET_MPI_FAULTS"]]
            command += ["-n", "1", *LAUNCHER, "env", *own, PROGRAMS / "invert_mpi", *arguments, ":"]
        done = subprocess.run(
            [str(word) for word in command[:-1]],
            cwd=self.folder,
            env={**os.environ, **ONE_MACHINE},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    def outputs(self):
        return [(self.folder / name).read_bytes() for name in ("x.npy", "s.npy")]

    def check_against_one_process(self, matrices, ranks, *options, each=None):
        """Returns what the MPI job printed, once its files and code are invert_cameras's."""
        self.save("a.npy", matrices)
        shared = [word for word in options if not word.startswith("--chunk")]
        expected = self.compute("invert_cameras", "a.npy", *shared, code=None)
        files = self.outputs()
        for name in ("x.npy", "s.npy"):
            self.save(name, "older")
        outcome = self.mpirun(ranks, "a.npy", *options, *OUTPUTS, each=each)
        self.assertEqual(outcome.code, expected.code, outcome.stderr)
        self.assertEqual(self.outputs(), files)
        self.assertEqual(sorted(self.contents()), ["a.npy", "s.npy", "x.npy"])
        self.assertIn(re.search("statuses:.*", expected.stdout)[0], outcome.stdout)
        return outcome


class Results(MpiTest):
    def test_one_two_and_three_ranks_write_the_same_bytes(self):
        matrices = mixed(41)
        for ranks, chunk in ((1, 100), (2, 5), (3, 13)):
            outcome = self.check_against_one_process(matrices, ranks, f"--chunk={chunk}")
            self.assertRegex(outcome.stdout, r"first failure: +matrix 5\n")
        x, status = np.load(self.folder / "x.npy"), np.load(self.folder / "s.npy")
        self.assertEqual(list(np.flatnonzero(status == SINGULAR)), [5, 12, 19, 26, 33])
        self.assertEqual(status[-1], NON_FINITE)
        good = status == 0
        self.assert_close(x[good], np.linalg.inv(matrices[good].astype(float)), np.float32)

    def test_there_may_be_more_ranks_than_matrices(self):
        for shape in ((2, 9, 9), (0, 4, 4)):
            self.check_against_one_process(well_conditioned(shape), 3)


class OnGpu(MpiTest):
    def test_ranks_share_out_the_gpus(self):
        if not ON_SIMULATOR:
            self.skipTest("it makes GPUs up")
        each = {rank: ["PIVLET_DEVICES=2"] for rank in range(3)}
        outcome = self.check_against_one_process(mixed(8), 3, each=each)
        self.assertIn("device 0 on 2 ranks", outcome.stdout)
        self.assertIn("device 1 on 1 rank", outcome.stdout)


class OnCpu(MpiTest):
    def test_it_reads_what_the_other_programs_read(self):
        poses = np.asfortranarray(well_conditioned((23, 4, 4))[:, :3].astype(">f4"))
        self.check_against_one_process(poses, 3, "--chunk=3")
        self.check_against_one_process(well_conditioned((5, 5)), 2)
        grid = well_conditioned((3, 5, 2, 2))
        grid[0, 0, 0, 0] = grid[2, 4, 0, 0] = 1e300
        outcome = self.check_against_one_process(grid, 2, "--precision=float", "--chunk=4")
        self.assertEqual(outcome.stderr, "note: a.npy: 2 numbers became infinite in float\n")

    def test_a_short_write_is_continued(self):
        self.check_against_one_process(mixed(9), 2, each={1: ["PIVLET_FAULT=short"]})

    def test_memory_does_not_grow_with_the_batch(self):
        def peak_mebibytes(count, chunk=1 << 14):
            self.save("a.npy", np.broadcast_to(np.eye(4, dtype=np.float32), (count, 4, 4)))
            outcome = self.mpirun(2, "a.npy", f"--chunk={chunk}", *OUTPUTS)
            self.assertEqual(outcome.code, 0, outcome.stderr)
            return int(re.search(r"memory: +(\d+) MiB", outcome.stdout)[1])

        # A rank's slice grows from 1 MiB to 32.
        small = peak_mebibytes(1 << 15)
        self.assertLessEqual(peak_mebibytes(1 << 20), small + 4)
        self.assertGreater(peak_mebibytes(1 << 20, chunk=1 << 20), small + 24)

    def assert_fails(self, saying, *arguments, each=None):
        """Checks for exit code 2, one message, and that the older outputs are all that is there."""
        self.save("x.npy", "older")
        outcome = self.mpirun(3, *arguments, each=each)
        self.assertEqual((outcome.code, outcome.stdout), (2, ""), outcome.stderr)
        self.assertEqual(outcome.stderr.count("invert_mpi: error"), 1)
        self.assertRegex(outcome.stderr, saying)
        self.assertEqual(sorted(self.contents()), ["a.npy", "x.npy"])
        self.assertEqual(self.contents()["x.npy"], b"older")

    def test_a_rank_that_fails_midway_stops_them_all(self):
        for fault, rank, saying in (
            ("full", 1, "rank 1: x.npy: cannot be written: No space left"),
            ("late", 2, "rank 2: .* cannot be written: Input/output error"),
            ("truncated", 0, "a.npy: cannot be read to its end"),
        ):
            self.save("a.npy", np.ones((3000, 4, 4)))
            each = {rank: [f"PIVLET_FAULT={fault}"]}
            self.assert_fails(saying, "a.npy", "--chunk=200", *OUTPUTS, each=each)

    def test_a_killed_rank_leaves_no_partial_file(self):
        self.save("a.npy", mixed(60))
        self.save("x.npy", "older")
        for rank in (0, 2):
            each = {rank: ["PIVLET_FAULT=killed"]}
            outcome = self.mpirun(3, "a.npy", "--chunk=4", *OUTPUTS, each=each)
            self.assertGreater(outcome.code, 2)
            # The survivors remove the hidden drafts, if the launcher gives them the time.
            visible = {name: data for name, data in self.contents().items() if name[0] != "."}
            self.assertEqual(sorted(visible), ["a.npy", "x.npy"])
            self.assertEqual(visible["x.npy"], b"older")

    def test_ranks_that_see_different_inputs_stop(self):
        self.save("a.npy", mixed(9))
        (self.folder / "elsewhere").mkdir()
        self.save("elsewhere/a.npy", mixed(8))
        self.assert_fails("rank 1: has 8 from", "a.npy", *OUTPUTS, each={1: ["--chdir=elsewhere"]})

    def test_bad_usage_and_input_are_refused(self):
        self.save("a.npy", mixed(9))
        self.assert_fails("--chunk", "a.npy", "--chunk=0")
        self.assert_fails("name the same file", "a.npy", "--out=a.npy")
        self.assert_fails("a pipe or a device", "a.npy", "--out=x.npy", "--status=/dev/null")
        os.truncate(self.folder / "a.npy", 300)
        self.assert_fails("a.npy: truncated", "a.npy", *OUTPUTS)
        for matrices, saying in (
            (np.ones((2, 3, 4, 4), order="F"), "save it in C order"),
            (np.ones((2, 4, 4), complex), "complex"),
            (np.ones(4), "the last two axes"),
        ):
            self.save("a.npy", matrices)
            self.assert_fails(saying, "a.npy", *OUTPUTS)
