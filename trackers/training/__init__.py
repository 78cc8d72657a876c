"""Training for every Siamese tracker: sources, scenes, recipes and the loop."""
