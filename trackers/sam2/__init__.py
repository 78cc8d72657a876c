"""SAM 2.1 as a tracker, on whole frames and on crops."""
