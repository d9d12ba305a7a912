"""A class for each pixel: the segmenter and its scores."""
