"""PennSyn2Real's drone detection: the detector, and the tracker that follows its boxes over time."""

from mav_detector.detector import Detection, Detector
from mav_detector.tracker import Track, Tracker

__all__ = ["Detection", "Detector", "Track", "Tracker"]
