"""The built-in datasets: each module turns a folder on disk into sequences."""
