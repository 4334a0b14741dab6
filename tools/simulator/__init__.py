"""A simulated eye, camera and device."""
