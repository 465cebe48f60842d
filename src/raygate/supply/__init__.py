"""From pins to cached programs and images."""
