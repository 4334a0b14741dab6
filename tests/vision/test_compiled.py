"""The machine code, and the cache that holds it."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import edge
from edge.vision import entry, papers
from edge.vision.jit import OPTIONS
from edge.vision.report import ARGUMENTS

ROOT = Path(edge.__file__).parent.parent


@pytest.mark.parametrize("module", [entry, papers], ids=["tracker", "papers"])
def test_kernels_use_no_floating_point_and_allocate_nothing(module):
    dispatcher = numba.njit(ARGUMENTS, **OPTIONS)(module.find)
    code = dispatcher.inspect_llvm(ARGUMENTS)
    assert "<16 x i32>" in code and "PyEval_SaveThread" in code
    assert not re.findall(
        r"\b(?:half|float|double|fadd|fsub|fmul|fdiv|fcmp|[su]itofp|fpto[su]i)\b", code
    )
    assert not re.findall(r"call .*@(?:NRT_MemInfo_alloc|malloc)", code)


def test_no_stray_index_at_any_frame_size():
    checked = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", Path(__file__).with_name("bounds_checked.py")],
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1"},
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert checked.returncode == 0, checked.stdout


class Installation:
    """A copy of the kernels with a tiny entry point, whose callee lies in another file."""

    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(
            ROOT / "edge", folder / "edge", ignore=shutil.ignore_patterns("__pycache__")
        )
        self.write_callee(1)
        (folder / "edge/vision/probe.py").write_text(
            "from edge.vision.cache import compile_cached\n"
            "from edge.vision.callee import callee\n"
            "def find(): return callee()\n"
            "update = compile_cached(find, ())\n"
        )

    def write_callee(self, answer):
        source = f"from edge.vision.jit import kernel\n@kernel\ndef callee(): return {answer}\n"
        (self.folder / "edge/vision/callee.py").write_text(source)

    def run(self, cache):
        """Whether it gave notice, whether this very process compiled, and the answer."""
        script = (
            "from numba.core import event\n"
            "from edge.vision.cache import ensure_compiled\n"
            "notices = []\n"
            "ensure_compiled(notices.append, 'edge.vision.probe')\n"
            "with event.install_recorder('numba:compile') as compiles:\n"
            "    from edge.vision.probe import update\n"
            "print(bool(notices), bool(compiles.buffer), update())"
        )
        environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
        return subprocess.check_output(
            [sys.executable, "-c", script], cwd=self.folder, env=environment, text=True
        ).split()


def test_a_child_fills_the_cache_once_and_again_after_an_edit(tmp_path):
    installation, cache = Installation(tmp_path), tmp_path / "cache"
    assert installation.run(cache) == ["True", "False", "1"]
    assert installation.run(cache) == ["False", "False", "1"]
    installation.write_callee(2)
    assert installation.run(cache) == ["True", "False", "2"]


def test_runs_with_nowhere_to_write(tmp_path):
    installation = Installation(tmp_path)
    (tmp_path / "file").touch()  # below a file not even root can write
    assert installation.run(tmp_path / "file/cache") == ["True", "True", "1"]
    assert not list(tmp_path.rglob("*.nbi"))
