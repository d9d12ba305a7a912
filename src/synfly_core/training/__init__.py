"""The one training loop, and the export of what it trained. This subpackage needs torch."""
