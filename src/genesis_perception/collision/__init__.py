"""The probability that each primitive collides: the warp, the predictor, its baselines and its scores."""
