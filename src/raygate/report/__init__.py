"""Results as JSON, HTML, Markdown and JUnit, and the difference between two runs."""
