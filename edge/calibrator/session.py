"""Carries out the calibration commands, one at a time, without ever making the loop wait."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future
from functools import partial
from statistics import fmean
from typing import Any, TypeVar

from calibration.eye import angle_between_deg
from calibration.fit import MAX_MEAN_ERROR_DEG
from calibration.fixation import Look
from calibration.mapping import Placement
from calibration.profile import VERSION, Profile
from calibration.records import MAX_TARGET_DEG, MAX_TARGETS, MIN_TARGETS, Optics, Point
from edge.calibrator import jobs
from edge.calibrator.jobs import ByEye, Calibrated
from edge.calibrator.profiles import Profiles, check_name
from edge.calibrator.watch import PATIENCE_US, Watch
from edge.calibrator.worker import Worker
from edge.pipeline import Pipeline
from hw.camera import Frame
from hw.clock import Clock
from pupilwire import CalibrationState, Reason, Refused, Sample
from pupilwire import calibration as wire
from pupilwire.messages import Command, Reply

T = TypeVar("T")
CALIBRATION_COMMANDS = tuple(
    kind for kind in Command.__subclasses__() if kind.__module__ == wire.__name__
)


class Calibrator:
    """While `busy`, give it each sample and call `poll`. `optics` and `pipelines` are by eye."""

    def __init__(
        self,
        pipelines: Sequence[Pipeline],
        optics: Sequence[Optics],
        name: str | None,
        profiles: Profiles,
        worker: Worker,
        clock: Clock,
    ) -> None:
        self.busy = False
        self._pipelines, self._optics = pipelines, optics
        self._profiles, self._worker, self._clock = profiles, worker, clock
        self._name, self._in_force = profiles.at_start(name, optics)
        for eye, calibrated in self._in_force.items():
            pipelines[eye].calibrate(calibrated.mapping)
        self._looks: dict[int, dict[Point, Look]] = {}
        """For each eye being calibrated; empty outside a session."""
        self._fitted = False
        self._replaced: dict[int, tuple[Calibrated | None, Placement | None]] = {}
        """What a cancel goes back to, for each eye with an unsaved fit."""
        self._validations: dict[Point, dict[int, float]] = {}
        self._last_looks: dict[int, Look] = {}
        self._command: Command | None = None
        self._failure: Reason | None = None
        self._watches: dict[int, Watch] = {}
        self._deadline_us = 0
        self._job: Future[Any] | None = None
        self._then: Callable[[Any], None] = lambda _outcome: None

    @property
    def state(self) -> CalibrationState:
        if self.busy and isinstance(self._command, wire.FitCalibration):
            return CalibrationState.FITTING
        if self._looks and not self._fitted:
            return CalibrationState.COLLECTING
        return CalibrationState.CALIBRATED if self._in_force else CalibrationState.UNCALIBRATED

    @property
    def profile(self) -> Profile | None:
        eyes = tuple(self._in_force[eye].calibration for eye in sorted(self._in_force))
        return Profile(VERSION, eyes) if eyes else None

    def execute(self, command: Command) -> Reply:
        """Raises Refused, and then has changed nothing."""
        if isinstance(command, wire.GetTargetError):
            return self._target_error(command)
        repeated = command == self._command and not self._failure
        if not (repeated or isinstance(command, wire.GetCalibration)):
            self._start(command)
            self._command, self._failure = command, None
        return self._report(command.id)

    def observe(self, frame: Frame, sample: Sample) -> None:
        if watch := self._watches.get(sample.eye):
            watch.observe(frame, sample, self._pipelines[sample.eye])

    def poll(self) -> None:
        job, watches = self._job, self._watches
        waiting = [watch for watch in watches.values() if not watch.done]
        if (job and not job.done()) or (waiting and self._clock.now_us() < self._deadline_us):
            return
        self._stop()
        try:
            if waiting:
                raise Refused(waiting[0].failure)
            self._then(job.result() if job else watches)
        except Refused as refused:
            self._failure = refused.reason

    def close(self) -> None:
        self._worker.abandon()

    def _start(self, command: Command) -> None:
        interrupts = isinstance(command, wire.BeginCalibration | wire.CancelCalibration)
        # Whether a save that was cut short had reached the disk, nobody could tell.
        if self.busy and (not interrupts or isinstance(self._command, wire.SaveCalibration)):
            raise Refused(Reason.BUSY)
        match command:
            case wire.BeginCalibration():
                self._begin(self._chosen(command.eyes, range(len(self._pipelines))))
            case wire.AddTarget():
                self._add(_target(command))
            case wire.FitCalibration():
                self._fit()
            case wire.ValidateTarget():
                self._validate(_target(command))
            case wire.SaveCalibration():
                self._save(command.name or self._name)
            case wire.CancelCalibration():
                self._cancel()
            case wire.Recentre():
                self._recentre(_target(command), self._chosen(command.eyes, self._in_force))
            case wire.LoadProfile():
                self._load(command.name)

    def _begin(self, eyes: Iterable[int]) -> None:
        self._interrupt()
        self._looks, self._fitted, self._last_looks = {eye: {} for eye in eyes}, False, {}

    def _add(self, target: Point) -> None:
        def keep(watches: dict[int, Watch]) -> None:
            self._fitted = False
            for eye, watch in watches.items():
                self._looks[eye][target] = self._last_looks[eye] = watch.look

        _require(self._looks, Reason.OUT_OF_ORDER)
        _require(len({*self._collected(), target}) <= MAX_TARGETS, Reason.OUT_OF_RANGE)
        self._watch(target, self._looks, keep)

    def _fit(self) -> None:
        def install(fitted: ByEye) -> None:
            self._fitted = True
            for eye, calibrated in fitted.items():
                before = self._in_force.get(eye), self._pipelines[eye].placement
                self._replaced.setdefault(eye, before)
                self._apply(eye, calibrated, calibrated.mapping.as_calibrated())

        _require(self._looks, Reason.OUT_OF_ORDER)
        _require(len(self._collected()) >= MIN_TARGETS, Reason.TOO_FEW_TARGETS)
        looks = {eye: list(its.values()) for eye, its in self._looks.items()}
        self._run(partial(jobs.fit_eyes, looks, self._optics), install)

    def _validate(self, target: Point) -> None:
        def measure(watches: dict[int, Watch]) -> None:
            gazes = {eye: watch.gaze_deg() for eye, watch in watches.items()}
            _require(all(gazes.values()), Reason.NO_GAZE)
            self._last_looks |= {eye: watch.look for eye, watch in watches.items()}
            self._validations[target] = {
                eye: float(angle_between_deg(gaze, target)) for eye, gaze in gazes.items()
            }

        _require(self._in_force, Reason.NOT_CALIBRATED)
        _require(len({*self._validations, target}) <= MAX_TARGETS, Reason.OUT_OF_RANGE)
        self._watch(target, self._replaced or self._in_force, measure)

    def _save(self, name: str) -> None:
        def finish(_: None) -> None:
            self._name, self._looks, self._replaced = name, {}, {}

        check_name(name)
        _require(self._fitted or not self._looks, Reason.OUT_OF_ORDER)
        if not (profile := self.profile):
            raise Refused(Reason.NOT_CALIBRATED)
        _require((self._validation_error_deg() or 0) <= MAX_MEAN_ERROR_DEG, Reason.POOR_FIT)
        self._run(partial(self._profiles.save, name, profile), finish)

    def _cancel(self) -> None:
        self._interrupt()
        for eye, (calibrated, placement) in self._replaced.items():
            has_glints = calibrated and calibrated.mapping.glints
            self._apply(eye, calibrated, None if has_glints else placement)
        self._looks, self._replaced = {}, {}

    def _recentre(self, target: Point, eyes: list[int]) -> None:
        def solve(watches: dict[int, Watch]) -> None:
            inputs = {}
            for eye, watch in watches.items():
                placement = self._pipelines[eye].placement
                depth = float(placement.slip[2]) if placement else 0.0
                inputs[eye] = self._in_force[eye].mapping, watch.look, depth
            self._run(partial(jobs.recentre_eyes, inputs), place)

        def place(placements: dict[int, Placement]) -> None:
            for eye, placement in placements.items():
                self._apply(eye, self._in_force[eye], placement)

        _require(eyes and set(eyes) <= set(self._in_force), Reason.NOT_CALIBRATED)
        _require(all(self._pipelines[eye].sees_pupil for eye in eyes), Reason.NO_PUPIL)
        self._last_looks = {}  # After a slip, the pupil's old place means nothing.
        self._watch(target, eyes, solve)

    def _load(self, name: str) -> None:
        def install(loaded: ByEye) -> None:
            self._name, self._looks, self._replaced, self._last_looks = name, {}, {}, {}
            for eye in range(len(self._pipelines)):
                self._apply(eye, loaded.get(eye), None)

        check_name(name)
        self._run(partial(self._profiles.choose, name, self._optics), install)

    def _apply(self, eye: int, calibrated: Calibrated | None, placement: Placement | None) -> None:
        self._validations = {}
        self._pipelines[eye].calibrate(calibrated.mapping if calibrated else None, placement)
        if calibrated:
            self._in_force[eye] = calibrated
        else:
            self._in_force.pop(eye, None)

    def _watch(
        self, target: Point, eyes: Iterable[int], then: Callable[[dict[int, Watch]], None]
    ) -> None:
        now_us = self._clock.now_us()
        self._watches = {eye: Watch(target, now_us, self._last_looks.get(eye)) for eye in eyes}
        self.busy, self._then, self._deadline_us = True, then, now_us + PATIENCE_US

    def _run(self, job: Callable[[], T], then: Callable[[T], None]) -> None:
        self.busy, self._then, self._job = True, then, self._worker.submit(job)

    def _stop(self) -> None:
        self.busy, self._watches, self._job = False, {}, None

    def _interrupt(self) -> None:
        self._worker.abandon()
        self._stop()

    def _chosen(self, bits: int, usual: Iterable[int]) -> list[int]:
        eyes = range(len(self._pipelines))
        _require(not bits >> len(eyes), Reason.NO_SUCH_EYE)
        return [eye for eye in eyes if bits >> eye & 1] or list(usual)

    def _collected(self) -> dict[Point, Look]:
        """Every eye of a session has the same targets."""
        return next(iter(self._looks.values()), {})

    def _errors(self, eye: int) -> list[tuple[float, float, float, wire.TargetRole]]:
        roles = wire.TargetRole
        return [
            *(
                (each.yaw_deg, each.pitch_deg, each.error_deg, roles(not each.used))
                for each in self._in_force[eye].calibration.targets
            ),
            *(
                (*target, errors[eye], roles.VALIDATION)
                for target, errors in self._validations.items()
                if eye in errors
            ),
        ]

    def _worse_eyes_error_deg(self, role: wire.TargetRole) -> float | None:
        eyes = ([row[2] for row in self._errors(eye) if row[3] is role] for eye in self._in_force)
        return max((fmean(errors) for errors in eyes if errors), default=None)

    def _validation_error_deg(self) -> float | None:
        return self._worse_eyes_error_deg(wire.TargetRole.VALIDATION)

    def _target_error(self, command: wire.GetTargetError) -> Reply:
        _require(command.eye in self._in_force, Reason.NOT_CALIBRATED)
        errors = self._errors(command.eye)
        _require(command.index < len(errors), Reason.OUT_OF_RANGE)
        return wire.TargetError(command.id, len(errors), *errors[command.index])

    def _report(self, command_id: int) -> Reply:
        return wire.Calibration(
            command_id,
            self.state,
            self._command.id if self._command else 0,
            self.busy,
            self._failure,
            sum(1 << eye for eye in self._in_force),
            sum(1 << eye for eye, each in self._in_force.items() if each.mapping.glints),
            bool(self._replaced),
            len(self._collected()),
            len(self._validations),
            self._worse_eyes_error_deg(wire.TargetRole.FITTED),
            self._validation_error_deg(),
            self._name,
        )


def _require(condition: object, otherwise: Reason) -> None:
    if not condition:
        raise Refused(otherwise)


def _target(command: wire.AddTarget | wire.ValidateTarget | wire.Recentre) -> Point:
    target = command.yaw_deg, command.pitch_deg
    _require(max(map(abs, target)) <= MAX_TARGET_DEG, Reason.OUT_OF_RANGE)
    return target
