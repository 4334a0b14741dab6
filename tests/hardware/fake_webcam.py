"""Stands in for cv2.VideoCapture on a UVC eye camera that has one mode."""

import time

import cv2
import numpy as np

FPS = 120.0
SIDE = 192


class Webcam:
    def __init__(self, clock):
        self.silent = self.unplugged = self.released = False
        self.damaged_frames = set()
        self.has_exposure = True
        self.clock_offset_us = 0
        self.values = {}
        self.grabbed = 0
        self._clock = clock

    def __call__(self, path, backend):
        return self

    def isOpened(self):
        return True

    def set(self, name, value):
        self.values[name] = value
        return self.has_exposure or name not in (cv2.CAP_PROP_AUTO_EXPOSURE, cv2.CAP_PROP_EXPOSURE)

    def get(self, name):
        if name == cv2.CAP_PROP_POS_MSEC:
            return (self._clock.now_us() + self.clock_offset_us) / 1000
        return FPS if name == cv2.CAP_PROP_FPS else SIDE

    def grab(self):
        time.sleep(0.001)
        while self.silent and not self.unplugged:
            time.sleep(0.001)
        self._clock.sleep_us(round(1e6 / FPS))
        self.grabbed += 1
        return not self.unplugged

    def retrieve(self):
        """Each frame's grey is its number."""
        if self.grabbed in self.damaged_frames:
            return False, None
        return True, np.full((SIDE, SIDE, 3), self.grabbed % 256, np.uint8)

    def release(self):
        self.released = True
