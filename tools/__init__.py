"""Programs for the host: the command line, the simulator and evaluation."""
