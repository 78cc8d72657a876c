"""Running trackers over sequences, in worker processes."""
