"""Runs other programs."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class ReportError(Exception):
    """The counts cannot be made."""


def run(
    *command: str | Path,
    folder: Path | None = None,
    given: str = "",
    variables: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, **(variables or {})}
    try:
        finished = subprocess.run(
            command,
            cwd=folder,
            input=given,
            env=environment,
            capture_output=True,
            text=True,
            check=False,
        )
    except FileNotFoundError:
        raise ReportError(f"{command[0]} is not on the PATH") from None
    if finished.returncode != 0:
        raise ReportError(f"{Path(command[0]).name} failed:\n{finished.stderr.rstrip()}")
    return finished
