"""Scores a detector against labelled folders and simulated truth."""
