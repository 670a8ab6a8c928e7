"""Palm recognition, as plain arrays in and out."""
