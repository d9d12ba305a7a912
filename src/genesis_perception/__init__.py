"""GeneSIS-RT's collision prediction: the warp, the predictor, and the avoider that joins them to the pilot."""

from genesis_perception.avoider import Avoider, Vehicle
from genesis_perception.predictor import CollisionPredictor

__all__ = ["Avoider", "CollisionPredictor", "Vehicle"]
