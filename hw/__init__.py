"""Narrow interfaces to the hardware, and their real drivers."""
