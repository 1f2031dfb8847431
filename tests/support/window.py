"""Driving the window one frame at a time."""


def is_training(window):
    """Whether training lags behind the signal. Frames then wait, so that no result depends on the computer's speed."""
    running = (window.calibrate_screen.calibration, window.practice_screen.practice)
    threads = [each.training for each in running if each and each.training]
    return any(not (thread.caught_up or thread.ended) for thread in threads)
