import numpy as np

from bci_app.acquisition.ring import Ring


def test_only_the_latest_rows_can_be_read():
    ring = Ring(5, 1)
    for piece in np.split(np.arange(20)[:, None], [3, 15, 16]):
        ring.extend(piece)
    assert ring.last(9).ravel().tolist() == [15, 16, 17, 18, 19]
    assert ring.between(16, 18).ravel().tolist() == [16, 17]
