"""Descriptors of a ROI, and the template that holds them."""
