"""Takes a wearer, real or simulated, through a calibration."""
