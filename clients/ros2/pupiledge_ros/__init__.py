"""A ROS 2 node for the pupiledge eye tracker."""
