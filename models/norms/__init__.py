"""Habituation Normalization, the batch norms that it is compared with, and conversion between them."""
