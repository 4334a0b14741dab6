"""Frame in, pupil out: integer numba kernels, one stage a file. docs/tracker.md has the method."""
