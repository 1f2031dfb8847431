"""The papers' algorithms, written plainly."""

import torch


class LoopHN(torch.nn.Module):
    """Equations 7 to 12 of the HN paper."""

    def __init__(self, channels, gamma=0.5, phi=0.1, steps=4, average_in_loop=False):
        super().__init__()
        self.gamma = gamma
        self.phi = phi
        self.steps = steps
        self.average_in_loop = average_in_loop
        self.weight = torch.nn.Parameter(torch.ones(channels))
        self.bias = torch.nn.Parameter(torch.zeros(channels))
        self.register_buffer("habituation", torch.zeros(channels))

    def forward(self, x):
        shape = (1, -1) + (1,) * (x.ndim - 2)
        others = [0, *range(2, x.ndim)]
        v = self.habituation.view(shape)
        for _ in range(self.steps):
            v = v + self.gamma * x - self.phi * v
            x = x - v
            if self.average_in_loop:
                v = v.mean(others, keepdim=True)
        self.habituation = v.detach().mean(others)
        return self.weight.view(shape) * (x - x.mean()) / (x.var(correction=0) + 1e-5).sqrt() + self.bias.view(shape)
