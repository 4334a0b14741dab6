"""Calibration on the device: its commands, its fixations, its child process and its files."""
