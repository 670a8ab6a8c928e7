"""The `palmary` command."""
