"""The check before flight: it listens to a live vehicle, and judges what it heard."""
