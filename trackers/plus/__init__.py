"""`tsdtrack-plus`: this project's own tracker. TSDTrack follows the target, and SAM 2 checks it in some frames."""
