"""What all Siamese trackers share: crops, backbones, losses, weights and the batched engine."""
