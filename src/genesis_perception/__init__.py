"""GeneSIS-RT's networks: the collision predictor, the avoider that joins it to the pilot, and the segmenter."""

from genesis_perception.avoider import Avoider
from genesis_perception.predictor import CollisionPredictor
from genesis_perception.segmenter import Segmenter
from synfly_core.vehicle import Vehicle

__all__ = ["Avoider", "CollisionPredictor", "Segmenter", "Vehicle"]
