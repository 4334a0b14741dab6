"""Gets a detector ready, telling the user if its kernels must first be compiled."""

import logging
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from edge.methods import Detector

log = logging.getLogger(__name__)


def load_detector(method: str) -> "Detector":
    from edge.methods import make_detector

    return make_detector(method, log.info)
