"""Sets a Pi up from its settings and its boot partition. deploy/ runs this, as root."""

from pathlib import Path

BOOT = Path("boot/firmware")
UNIT = Path("etc/systemd/system/pupiledge.service")
STATE = Path("var/lib/pupiledge")
SETTINGS = STATE / "pupiledge.toml"
SETUP = Path("var/lib/pupiledge-setup")
"""Root's own, unlike STATE. All are relative to the system's root."""
