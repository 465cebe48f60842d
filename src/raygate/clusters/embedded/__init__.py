"""Real Kubernetes in a user namespace."""
