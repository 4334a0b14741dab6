"""Run by ROS's own Python: prints every message of the bridge as a line of JSON."""

import json

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PointStamped, PoseStamped, Vector3Stamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

KINDS = {
    "gaze": Vector3Stamped,
    "pose": PoseStamped,
    "pupil_px": PointStamped,
    "state": JointState,
    "blink": Header,
    "fixation": Header,
    "saccade": Header,
}


def plain(value):
    if hasattr(value, "get_fields_and_field_types"):
        return {name: getattr(value, name) for name in value.get_fields_and_field_types()}
    return list(value)


def subscribe(node, topic, kind):
    def show(message):
        extra = {"topic": topic, "received_s": node.get_clock().now().nanoseconds / 1e9}
        print(json.dumps(plain(message) | extra, default=plain), flush=True)

    node.create_subscription(kind, topic, show, 10)


if __name__ == "__main__":
    rclpy.init()
    listener = rclpy.create_node("listener")
    subscribe(listener, "/diagnostics", DiagnosticArray)
    for eye in (0, 1):
        for name, kind in KINDS.items():
            subscribe(listener, f"/eye{eye}/{name}", kind)
    rclpy.spin(listener)
