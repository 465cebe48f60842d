"""One module per component: its install and a typed handle."""
