"""Ray objects: builders, and what their status means."""
