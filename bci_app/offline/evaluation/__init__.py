"""Scoring many people in one go, with our recipe or the HN paper's."""
