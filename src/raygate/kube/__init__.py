"""The Kubernetes client, and quantities."""
