"""What is installed, and the docs' Python."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pivlet_torch
import pytest

ROOT = Path(__file__).parents[2]


def test_the_headers_come_along_and_have_its_version(tmp_path):
    source = tmp_path / "version.cpp"
    source.write_text(
        "#include <pivlet/pivlet.hpp>\n"
        "PIVLET_VERSION_MAJOR.PIVLET_VERSION_MINOR.PIVLET_VERSION_PATCH"
    )
    command = ["c++", "-std=c++17", "-E", "-P", f"-I{pivlet_torch.get_include()}", source]
    last_line = subprocess.run(
        command, capture_output=True, text=True, check=True
    ).stdout.splitlines()[-1]
    assert last_line.replace(" ", "") == pivlet_torch.__version__
    assert Path(pivlet_torch.__file__).with_name("py.typed").exists()


def test_a_processor_without_avx2_gets_the_portable_library():
    script = """
import pivlet_torch, torch
print(pivlet_torch.det(2 * torch.eye(3)).value.item(), *torch.ops.loaded_libraries)
"""
    environment = {**os.environ, "ATEN_CPU_CAPABILITY": "default"}
    printed = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True, check=True
    ).stdout
    assert printed.startswith("8.0 ") and "/_cpu." in printed and "_avx2" not in printed


@pytest.mark.parametrize("page", ["README.md", "docs/reference/pytorch.md"])
def test_the_docs_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {"__name__": "example"})
