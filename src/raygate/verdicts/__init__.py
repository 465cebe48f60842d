"""Requirements, violations, known defects and waiting."""
