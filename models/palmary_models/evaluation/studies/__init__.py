"""The two studies' experiments, with the figures that they published."""
