"""One of each message, with a different value in every field. vectors.txt has their bytes."""

from pathlib import Path

from pupilwire import Event, Method, Sample, State, inspection
from pupilwire import calibration as c
from pupilwire import messages as m

SAMPLE = Sample(
    sequence=258,
    capture_time_us=3_000_000_000,
    state=State.TRACKING,
    age_us=1500,
    eye=1,
    method=Method.GMM,
    confidence=0.8,
    x_px=160.5,
    y_px=-2.25,
    radius_px=20.0,
    semi_major_px=25.0,
    semi_minor_px=16.0,
    angle_deg=45.0,
    yaw_deg=12.5,
    pitch_deg=-7.25,
    diameter_mm=4.2,
    openness=0.6,
    events=Event.FIXATION,
    boot_epoch=5,
    calibration_epoch=3,
)
STATUS = m.Status(
    0xA1B2C3D5, 3600, 320, 240, 199.9, 60.1, 7, 70_000, 9, m.Fault(12), True,
    m.LedState.NOT_CONFIGURED, 0.125, m.CalibrationState.CALIBRATED, -5.5,
)  # fmt: skip
FROM_DEVICE = [
    SAMPLE,
    STATUS,
    m.Refusal(9, m.SetLed.TYPE, m.Reason.OVER_LED_CAP),
    m.Info(300, 1, 4, 5, 6, 0xA1B2C3D5, 2, 320, 240, 200.0),
    m.Config(6, True, 60, 40, 20, 260, 200, 70_000, 2.5, 0.125, 0.25, False, 3),
    m.Time(0xABCD, 4_000_000_000, 3400),
    m.PreviewChunk(12, 513, 80, 60, 4, 4000, bytes([10, 0, 255])),
    c.Calibration(
        20, m.CalibrationState.FITTING, 515, True, m.Reason.POOR_FIT, 3, 5, False, 9, 4, 0.25, None,
        "sixteen-letters_",
    ),
    c.TargetError(21, 13, -20.0, 12.5, 0.31, c.TargetRole.VALIDATION),
]  # fmt: skip
COMMANDS = [
    m.GetInfo(1),
    m.GetConfig(2, 1),
    m.StartStream(3),
    m.StopStream(4),
    m.SetRate(5, 60),
    m.SetRoi(6, 40, 20, 260, 200, 1),
    m.ClearRoi(7, 1),
    m.SetExposure(8, 70_000, 2.5, 1),
    m.SetLed(9, 0.125),
    m.SaveSettings(10),
    m.SyncTime(0xABCD),
    m.GetPreview(12, 513, 80, 4000, 86, 1),
    c.GetCalibration(20),
    c.GetTargetError(21, 7, 1),
    c.BeginCalibration(22, 2),
    c.AddTarget(23, -20.0, 12.5),
    c.FitCalibration(24),
    c.ValidateTarget(25, 8.0, -0.01),
    c.SaveCalibration(26, "sixteen-letters_"),
    c.CancelCalibration(27),
    c.Recentre(28, 1.5, -3.0, 2),
    c.LoadProfile(29, "desk"),
]
INSPECTION = [
    inspection.Subscribe(13, 1, 30, 640),
    inspection.Diagnostics(
        SAMPLE.pack(), 70_000, 2.5, 17, 12.5, 90.0, bytes(range(16)), 20.0, 60.5, 99.0, 40.25,
        3, 2, 107, bytes([8, 0, 0xFC, 0xFF]),
    ),
    inspection.FrameChunk(70_000, bytes([10, 0, 255])),
]  # fmt: skip
"""A microcontroller has no use for these, so the C client leaves them out."""
VECTORS = {
    name: bytes.fromhex(digits)
    for line in Path(__file__).with_name("vectors.txt").read_text().splitlines()
    for name, digits in [line.split(maxsplit=1)]
}
