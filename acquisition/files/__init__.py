"""Recordings on disk: one reader a family of formats, their cues, the recorder and BIDS."""
