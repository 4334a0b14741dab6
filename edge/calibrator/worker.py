"""Runs slow work in a child process, since a busy thread would hold up the loop through the GIL."""

import logging
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Protocol, TypeVar

from pupilwire import Reason, Refused

TIMEOUT_S = 120
NICENESS = 10

T = TypeVar("T")
log = logging.getLogger(__name__)


class Worker(Protocol):
    def submit(self, job: Callable[[], T]) -> Future[T]:
        """The job must pickle. Its future raises nothing but Refused."""

    def abandon(self) -> None:
        """End any job that is under way."""


class InlineWorker:
    """For virtual time, in which work takes none."""

    def submit(self, job: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        try:
            future.set_result(job())
        except Refused as refused:
            future.set_exception(refused)
        return future

    def abandon(self) -> None:
        pass


class ChildWorker:
    """A process for each job, so that its memory goes when it ends. A thread waits for it."""

    def __init__(self) -> None:
        self._waiter = ThreadPoolExecutor(1, "calibrator", initializer=_leave_real_time)
        self._child: subprocess.Popen[bytes] | None = None
        self._wanted: object = None

    def submit(self, job: Callable[[], T]) -> Future[T]:
        self._wanted = job
        return self._waiter.submit(self._run, job)

    def abandon(self) -> None:
        self._wanted = None
        if self._child:
            self._child.kill()

    def _run(self, job: Callable[[], T]) -> T:
        try:
            outcome: T | Refused = pickle.loads(self._ask_child(job))
        except (OSError, subprocess.SubprocessError, pickle.PickleError) as error:
            if self._wanted is job:
                log.error("the calibration's process failed: %s", error)
            raise Refused(Reason.WORK_FAILED) from error
        if isinstance(outcome, Refused):
            raise outcome
        return outcome

    def _ask_child(self, job: Callable[[], Any]) -> bytes:
        command = [sys.executable, "-P", "-m", __name__]
        path = os.pathsep.join(sys.path)
        with subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,  # Ctrl-C is the firmware's to act on.
        ) as child:
            self._child = child
            try:
                if self._wanted is not job:
                    child.kill()
                answer, _ = child.communicate(pickle.dumps(job), TIMEOUT_S)
            finally:
                child.kill()
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, command)
        return answer


def _leave_real_time() -> None:
    """Linux schedules each thread apart, and a child starts as the thread that made it."""
    if hasattr(os, "sched_setscheduler"):
        with suppress(PermissionError):  # Only a policy that is lower already cannot be left.
            os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


def _serve() -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    logging.basicConfig(format="%(message)s")
    try:
        outcome = pickle.load(sys.stdin.buffer)()
    except Refused as refused:
        outcome = refused
    pickle.dump(outcome, sys.stdout.buffer)


if __name__ == "__main__":
    _serve()
