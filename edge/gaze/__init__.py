"""Pupil in, gaze and events out: fixed-point kernels, one stage a file, no I/O."""
