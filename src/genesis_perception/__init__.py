"""Collision predictors, by motion and from one frame, and GeneSIS-RT's segmenter and translator."""

from genesis_perception.collision.predictor import CollisionPredictor
from genesis_perception.collision.sequence import SequencePredictor
from genesis_perception.segmentation.segmenter import Segmenter

__all__ = ["CollisionPredictor", "Segmenter", "SequencePredictor"]
