"""Run it with: harness run --tracker examples/my_tracker.py:TemplateMatcher"""

import cv2

import harness


class TemplateMatcher(harness.Tracker):
    """Looks near its last position for the pixels of the first box."""

    is_deterministic = True

    def __init__(self, reach: int = 24) -> None:  # --set reach=48 changes it
        self.reach = reach

    def init(self, frame, box):  # frame: RGB uint8, H x W x 3; box: x, y, w, h
        self.x, self.y, self.w, self.h = (max(round(value), 0) for value in box)
        self.template = frame[self.y : self.y + self.h, self.x : self.x + self.w].copy()

    def update(self, frame):
        left, top = max(self.x - self.reach, 0), max(self.y - self.reach, 0)
        region = frame[top : self.y + self.h + self.reach, left : self.x + self.w + self.reach]
        _, score, _, (dx, dy) = cv2.minMaxLoc(cv2.matchTemplate(region, self.template, cv2.TM_CCOEFF_NORMED))
        self.x, self.y = left + dx, top + dy
        return harness.Prediction((self.x, self.y, self.w, self.h), confidence=score)
