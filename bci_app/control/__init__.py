"""From frames to commands and choices, and the outputs that carry them."""
