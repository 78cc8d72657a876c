"""From result files and annotations to a table of scores."""
