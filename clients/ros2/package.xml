<?xml version="1.0"?>
<package format="3">
  <name>pupiledge_ros</name>
  <version>0.1.0</version>
  <description>Publishes the gaze, pupil and eye events of a pupiledge eye tracker</description>
  <maintainer email="pupiledge@example.org">pupiledge</maintainer>
  <license>NOASSERTION</license>

  <!-- It also needs pupilwire, from clients/python, which rosdep does not know. -->
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
