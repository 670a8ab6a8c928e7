"""The web console and the API reference: their pages, and in `static` all that the pages load."""
