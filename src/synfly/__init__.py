"""The command line, and what chains the other packages: rendering, flights and reports."""
