"""The one path from raw samples to frames: filter, resample, align, and judge the signal."""
