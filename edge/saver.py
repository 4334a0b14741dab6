"""Saves settings on another thread, since an SD card can take longer than many frames."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

from edge.settings import Settings
from hw.errors import PupiledgeError

log = logging.getLogger(__name__)


class Saver:
    def __init__(self, save: Callable[[Settings], None]) -> None:
        self._save = save
        self._worker = ThreadPoolExecutor(1, thread_name_prefix="saver")

    def begin(self, settings: Settings) -> Future[bool]:
        """The result says whether they were saved."""
        return self._worker.submit(self._attempt, settings)

    def close(self) -> None:
        self._worker.shutdown()

    def _attempt(self, settings: Settings) -> bool:
        try:
            self._save(settings)
        except (PupiledgeError, OSError) as error:
            log.error("settings not saved: %s", error)
            return False
        return True
