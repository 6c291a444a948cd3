"""Running a simulator, and choosing its runs as the results come in."""
