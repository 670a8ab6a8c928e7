"""From the bytes of a file to a palm's region of interest (ROI)."""
