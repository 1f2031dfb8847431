"""ShallowFBCSPNet with HN: the network and its geometry, its NumPy twin, and the fast convolution."""
