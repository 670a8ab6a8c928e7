"""The Palmary service and its client."""
