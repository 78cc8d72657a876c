"""The built-in trackers, their training and their shipped weights."""
