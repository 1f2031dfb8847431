"""The base model, its pretraining, and fine-tuning on one person."""
