"""One eye's samples as standard messages. What a sample lacks is not published."""

from geometry_msgs.msg import (
    Point,
    PointStamped,
    Pose,
    PoseStamped,
    Quaternion,
    Vector3,
    Vector3Stamped,
)
from rclpy.node import Node
from rclpy.time import Time
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from pupiledge_ros.axes import Gaze
from pupilwire import Event, Sample

# Reliable, which every subscriber accepts; so short that nothing old is ever sent again.
_STREAM_DEPTH = 1
_EVENT_DEPTH = 10


class EyeTopics:
    def __init__(self, node: Node, eye: int, frame_id: str, position_m: list[float]) -> None:
        self._name = name = f"eye{eye}"
        self._frame_id = frame_id
        self._position = Point(**dict(zip("xyz", position_m, strict=True)))
        self._gaze = node.create_publisher(Vector3Stamped, f"{name}/gaze", _STREAM_DEPTH)
        self._pose = node.create_publisher(PoseStamped, f"{name}/pose", _STREAM_DEPTH)
        self._pupil = node.create_publisher(PointStamped, f"{name}/pupil_px", _STREAM_DEPTH)
        self._state = node.create_publisher(JointState, f"{name}/state", _STREAM_DEPTH)
        self._onsets = {
            event: node.create_publisher(Header, f"{name}/{label.lower()}", _EVENT_DEPTH)
            for label, event in Event.__members__.items()
        }
        self._events = Event(0)

    def publish(self, sample: Sample, captured: Time) -> None:
        header = Header(stamp=captured.to_msg(), frame_id=self._frame_id)
        if gaze := Gaze.of(sample):
            self._gaze.publish(Vector3Stamped(header=header, vector=Vector3(**gaze.direction())))
            pose = Pose(position=self._position, orientation=Quaternion(**gaze.quaternion()))
            self._pose.publish(PoseStamped(header=header, pose=pose))
        if sample.found:
            picture = Header(stamp=header.stamp, frame_id=f"{self._name}_camera_optical")
            centre = Point(x=sample.x_px, y=sample.y_px)
            self._pupil.publish(PointStamped(header=picture, point=centre))
        values = _known_values(sample, gaze)
        names = [f"{self._name}_{name}" for name in values]
        self._state.publish(JointState(header=header, name=names, position=list(values.values())))
        for event, publisher in self._onsets.items():
            if event in sample.events and event not in self._events:
                publisher.publish(header)
        self._events = sample.events


def _known_values(sample: Sample, gaze: Gaze | None) -> dict[str, float]:
    values = {
        "yaw": gaze.yaw_rad if gaze else None,
        "pitch": gaze.pitch_rad if gaze else None,
        "pupil_diameter": None if sample.diameter_mm is None else sample.diameter_mm / 1000,
        "openness": sample.openness,
        "confidence": sample.confidence if sample.found else None,
    }
    return {name: value for name, value in values.items() if value is not None}
