"""The self-tuning models: curves, surfaces and a joint term under a smooth loss."""
