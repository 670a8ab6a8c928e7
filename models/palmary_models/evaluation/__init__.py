"""Protocols, metrics and the published methods."""
