"""End-to-end tests and a release gate for Ray on Kubernetes."""
