import shutil
from pathlib import Path

import pytest

from tools.appliance import BOOT, STATE


@pytest.fixture
def root(tmp_path):
    """An installed Pi 4 that has not yet been set up."""
    root = tmp_path.resolve() / "root"
    shutil.copytree(Path(__file__).parent / "boot/pi4", root / BOOT)
    (root / STATE).mkdir(parents=True)
    return root
