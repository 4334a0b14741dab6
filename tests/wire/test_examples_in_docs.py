import re
from pathlib import Path

import pytest

from tests.firmware.live import live_device

ROOT = Path(__file__).parents[2]
EXAMPLES = [
    code
    for page in ("README.md", "docs/clients.md")
    for code in re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    if "pupilwire.connect(" in code
]


@pytest.mark.parametrize("code", EXAMPLES, ids=range(len(EXAMPLES)))
def test_the_example_runs(code, short_path, capsys):
    with live_device(short_path) as rig:
        # Patient, for a loaded machine.
        code = code.replace("latest()", "latest(60)").replace("timeout_s=5", "timeout_s=60")
        exec(re.sub(r'connect\(".*?"', f'connect("{rig.socket}", timeout_s=60', code))
    assert re.search(r"100.0 70.0 0.8$|captured -?\d+\.\d+ s ago", capsys.readouterr().out)
