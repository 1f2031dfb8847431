"""The training side of the moments: convolution in the Fourier domain of short blocks, then binned means.

The transforms are matrix products with time as the leading axis. For blocks this short that beats an FFT,
needs no transposes, and takes under a third of a direct convolution's multiplications.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

# In values of the convolution: a batch of more than the first is worked through in parts of the second, which stay in
# cache. Up to the third are kept for the backward pass, which trades a few megabytes for time.
_WHOLE_VALUES = 3 << 17
_PART_VALUES = 3 << 16
_KEPT_VALUES = 1 << 20


@dataclass(frozen=True, eq=False)
class _Plan:
    """Overlap-save blocks that each yield `hop` outputs, a whole number of bins."""

    hop: int
    blocks: int
    last_outputs: int
    forward: Tensor  # (frequencies × 2, block size)
    inverse: Tensor  # (hop, frequencies × 2)
    response: Tensor  # (frequencies × 2 × 2, taps): a complex product, written as a real 2 × 2 matrix
    binning: Tensor  # (bins in a block, hop)

    def spectra(self, x: Tensor) -> Tensor:
        """(batch, channels, time) to (frequencies, 2 × channels, batch × blocks)."""
        size = self.forward.shape[1]
        padded = functional.pad(x.transpose(0, 1), (0, self.hop - self.last_outputs))
        blocks = padded.unfold(2, size, self.hop).reshape(-1, size)
        return (self.forward @ blocks.T).view(-1, 2 * x.shape[1], len(x) * self.blocks)

    def convolve(self, spectra: Tensor, response: Tensor) -> Tensor:
        """Return (hop, filters × batch × blocks), zero past the last output."""
        return self.clipped(self.inverse @ torch.bmm(response, spectra).view(len(self.forward), -1))

    def clipped(self, y: Tensor) -> Tensor:
        """Zero the last block's outputs that lie past the end of the signal, in place."""
        y[self.last_outputs :, self.blocks - 1 :: self.blocks] = 0
        return y

    def moments(self, y: Tensor, filters: int) -> Tensor:
        """Return (2, bins in a block, filters, batch, blocks)."""
        return torch.stack([self.binning @ y, self.binning @ (y * y)]).view(
            2, len(self.binning), filters, -1, self.blocks
        )


@lru_cache(64)
def _plan(length: int, taps: int, bin_length: int, dtype: torch.dtype, device: torch.device) -> _Plan:
    # A longer block wastes less on overlap, but its transform costs more for each output.
    hop = bin_length * max(1, round(1.25 * taps / bin_length))
    size = hop + taps - 1
    outputs = length - taps + 1
    frequencies = np.arange(size // 2 + 1)[:, None]
    angles = 2 * np.pi * frequencies * np.arange(size) / size
    cos = np.cos(angles)
    sin = np.sin(angles)
    forward = np.stack([cos, -sin], axis=1)
    inverse = forward[:, :, :hop] * np.where(2 * frequencies % size, 2, 1)[:, None] / size
    response = np.stack([cos, -sin, sin, cos], axis=1)[:, :, :taps]
    binning = (np.arange(hop) // bin_length == np.arange(hop // bin_length)[:, None]) / bin_length
    matrices = forward.reshape(-1, size), inverse.reshape(-1, hop).T, response.reshape(-1, taps), binning
    with torch.inference_mode(False):
        tensors = [torch.tensor(np.ascontiguousarray(matrix), dtype=dtype, device=device) for matrix in matrices]
    blocks = math.ceil(outputs / hop)
    last_outputs = outputs - (blocks - 1) * hop
    return _Plan(hop, blocks, last_outputs, *tensors)


class _BinnedMoments(torch.autograd.Function):
    """Keeps the convolution of a batch's first parts, and computes that of the others again on the way back."""

    @staticmethod
    def forward(context: Any, x: Tensor, response: Tensor, plan: _Plan) -> Tensor:
        filters = response.shape[1] // 2
        item_values = plan.blocks * plan.hop * filters
        whole = len(x) * item_values <= _WHOLE_VALUES
        part_size = len(x) if whole else max(1, _PART_VALUES // item_values)
        moments = []
        kept: list[Tensor | None] = []
        for number, part in enumerate(x.split(part_size), 1):
            spectra = plan.spectra(part)
            y = plan.convolve(spectra, response)
            moments.append(plan.moments(y, filters))
            kept.append(y if number * part_size * item_values <= _KEPT_VALUES else None)
        context.plan = plan
        context.part_size = part_size
        context.save_for_backward(x, None if whole else response, spectra if whole else None, *kept)
        return moments[0] if whole else torch.cat(moments, dim=3)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[None, Tensor | None, None]:
        plan = context.plan
        x, response, whole_spectra, *kept = context.saved_tensors
        bins = len(plan.binning)
        bin_length = plan.hop // bins
        total = None
        parts = x.split(context.part_size)
        for part, of_moments, y in zip(parts, gradient.split(context.part_size, 3), kept, strict=True):
            spectra = plan.spectra(part) if whole_spectra is None else whole_spectra
            if y is None:
                y = plan.convolve(spectra, response)
            of_means, of_squares = (of_moments / bin_length).reshape(2, bins, 1, -1).unbind()
            of_y = torch.addcmul(of_means, y.view(bins, bin_length, -1), of_squares, value=2)
            of_spectra = (plan.inverse.T @ plan.clipped(of_y.view_as(y))).view(len(spectra), -1, spectra.shape[2])
            # Transposed, because that product is a quarter faster.
            total = torch.bmm(spectra, of_spectra.mT) if total is None else total.baddbmm_(spectra, of_spectra.mT)
        assert total is not None
        return None, total.mT, None


def convolved_moments(x: Tensor, kernel: Tensor, bin_length: int) -> Tensor:
    """Convolve (batch, channels, time) with (filters, channels, taps), and average each bin of the result.

    Returns (2, batch, filters, bins): the means, and the mean squares. Past the end of the result,
    the bins are filled with zeros.
    """
    filters, channels, taps = kernel.shape
    plan = _plan(x.shape[2], taps, bin_length, x.dtype, x.device)
    response = (plan.response @ kernel.permute(2, 0, 1).reshape(taps, -1)).view(-1, 2, 2, filters, channels)
    response = response.transpose(2, 3).reshape(-1, 2 * filters, 2 * channels)
    if x.requires_grad:
        moments = plan.moments(plan.convolve(plan.spectra(x), response), filters)
    else:
        moments = _BinnedMoments.apply(x, response, plan)
    return moments.permute(0, 3, 2, 4, 1).flatten(3)
