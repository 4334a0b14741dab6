"""Runs a generator a little ahead of its reader, on a thread."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from typing import TypeVar

T = TypeVar("T")
BATCH = 32
"""Waking a thread costs more than decoding a small frame, so they change hands in batches."""


def read_ahead(items: Generator[T, None, None]) -> Generator[T, None, None]:
    def take() -> list[T]:
        return list(islice(items, BATCH))

    with closing(items), ThreadPoolExecutor(1, "read-ahead") as pool:
        coming = pool.submit(take)
        while batch := coming.result():
            coming = pool.submit(take)
            yield from batch
