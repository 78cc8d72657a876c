"""TSDTrack (Scientific Reports, DOI 10.1038/s41598-026-35692-2)."""
