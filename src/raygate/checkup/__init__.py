"""`raygate check`: a live cluster compared with its monitoring, by gets and lists alone."""
