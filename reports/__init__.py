"""The HTML report, its figures, and the papers' tables."""
