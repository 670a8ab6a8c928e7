"""Finding the palm in a picture of a hand: silhouettes, valleys, poses, and the crop."""
