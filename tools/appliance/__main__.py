"""python -m tools.appliance install | boot | undo | compile"""

import logging
import subprocess
import sys
from pathlib import Path

from edge.settings_file import SettingsFile
from hw.errors import PupiledgeError
from tools.appliance import SETTINGS
from tools.appliance.setup import set_up, undo
from tools.detectors import load_detector

_ROOT = Path("/")


def main(step: str) -> None:
    if step == "compile":
        load_detector(SettingsFile(_ROOT / SETTINGS).settings.tracker.method)
    elif {"install": set_up, "boot": set_up, "undo": undo}[step](_ROOT):
        print("The boot settings have changed, and take effect after a reboot.", flush=True)
        if step == "boot":
            subprocess.run(["systemctl", "--no-block", "reboot"], check=True)


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s", level=logging.INFO)
    try:
        main(sys.argv[1])
    except (PupiledgeError, OSError) as error:
        sys.exit(f"pupiledge: {error}")
