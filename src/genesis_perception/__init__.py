"""GeneSIS-RT's networks: the collision predictor, the segmenter and the translator."""

from genesis_perception.collision.predictor import CollisionPredictor
from genesis_perception.segmentation.segmenter import Segmenter

__all__ = ["CollisionPredictor", "Segmenter"]
