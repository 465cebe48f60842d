"""The process that owns an environment, and attaching to it."""
