"""Training one image network, on a CPU or a GPU."""

import copy
import math
import time
from itertools import count

import numpy as np
import torch
from torch.nn import functional

from ..speed.networks import activation_megabytes
from .networks import MANY_SMALL_OPERATIONS

# Training is tested this often. As in the paper, the accuracy is the mean of the last few tests, never the best.
_TESTS = 10
_AVERAGED_TESTS = 3
_TESTED_AT_ONCE = 500
# A GPU does so small a step faster than Python can ask for it, so it is asked for up to this many at a time.
_STEPS_AT_ONCE = 25


class Training:
    """One run. `train` and `test` are (images, labels), on the device to train on.

    Prepare runs one after another. They can then run side by side, each in a thread.
    """

    def __init__(self, title, build, train, test, batch_size, steps, seed):
        self._title = title
        self._build = build
        self._images, self._labels = train
        self._test = test
        self._batch_size = batch_size
        self._steps = steps
        self._seed = seed
        self._steps_at_once = math.gcd(steps // _TESTS, _STEPS_AT_ONCE)

    def prepare(self):
        """Build the network, and on a GPU record its steps."""
        device = self._images.device
        on_gpu = self._images.is_cuda
        # oneDNN spends longer preparing so small a convolution than doing it.
        torch.backends.mkldnn.enabled = self._batch_size > 2
        self._megabytes = activation_megabytes(self._build(), self._images[: self._batch_size].cpu() / 255)
        torch.manual_seed(self._seed)
        self._network = self._build().to(device)
        self._shuffler = torch.Generator().set_state(torch.get_rng_state())
        self._optimiser = torch.optim.Adam(self._network.parameters(), 1e-3, fused=True, capturable=on_gpu)
        self._batches = torch.arange(self._batch_size, device=device).repeat(self._steps_at_once, 1)
        self._total_loss = torch.zeros((), dtype=torch.float64, device=device)
        self._stream = torch.cuda.Stream(device) if on_gpu else None
        self._advance = self._recorded_steps() if on_gpu else self._plain_steps

    def run(self):
        """Train, and return the columns of the run's line."""
        started_s = time.perf_counter()
        steps_per_test = self._steps // _TESTS
        orders = self._orders(steps_per_test)
        accuracies = []
        with torch.cuda.stream(self._stream):
            for _ in range(_TESTS):
                self._network.train()
                self._total_loss.zero_()
                for batches in next(orders).to(self._images.device).split(self._steps_at_once):
                    self._batches.copy_(batches)
                    self._advance()
                loss = self._total_loss.item() / steps_per_test
                accuracies.append(self._accuracy())
                elapsed_s = round(time.perf_counter() - started_s)
                print(f"{self._title}: loss {loss:.3f}, accuracy {accuracies[-1]:.3f}, {elapsed_s} s", flush=True)
        return {
            "Steps": self._steps,
            "Test accuracy": np.mean(accuracies[-_AVERAGED_TESTS:]),
            "After each tenth": " ".join(f"{each:.2f}" for each in accuracies),
            "Last training loss": loss,
            "Activations (MB)": self._megabytes,
            "Time (s)": elapsed_s,
        }

    def _orders(self, steps):
        """Yield the numbers of the images for this many steps, as (steps, batch size), epoch after epoch."""
        batches_per_epoch = len(self._labels) // self._batch_size
        waiting = torch.zeros(0, self._batch_size, dtype=torch.long)
        for _ in count():
            while len(waiting) < steps:
                epoch = torch.randperm(len(self._labels), generator=self._shuffler)
                whole_batches = epoch[: batches_per_epoch * self._batch_size].view(-1, self._batch_size)
                waiting = torch.cat([waiting, whole_batches])
            yield waiting[:steps]
            waiting = waiting[steps:]

    def _plain_steps(self):
        images = self._images[self._batches] / 255
        labels = self._labels[self._batches]
        losses = []
        for batch, targets in zip(images, labels, strict=True):
            self._optimiser.zero_grad()
            loss = functional.cross_entropy(self._network(batch), targets)
            loss.backward()
            self._optimiser.step()
            losses.append(loss.detach())
        self._total_loss += torch.stack(losses).sum()

    def _recorded_steps(self):
        """Return a function that replays `_plain_steps` as one CUDA graph."""
        untrained = copy.deepcopy(self._network.state_dict())
        fused = [layer for layer in self._network.modules() if isinstance(layer, MANY_SMALL_OPERATIONS)]
        for layer in fused:
            layer.forward = torch.compile(layer.forward, fullgraph=True, dynamic=False)
        graph = torch.cuda.CUDAGraph()
        torch.cuda.synchronize()
        # Each shape of layer is compiled on its own, and cuDNN tries its kernels in the rehearsal.
        with torch._dynamo.config.patch(recompile_limit=256), torch.backends.cudnn.flags(True, True, allow_tf32=False):
            with torch.cuda.stream(self._stream):
                self._plain_steps()
            with torch.cuda.graph(graph, stream=self._stream):
                self._plain_steps()
        for layer in fused:
            del layer.forward
        # Undo the rehearsal in place, since the graph holds the tensors' addresses.
        self._network.load_state_dict(untrained)
        for moments in self._optimiser.state.values():
            for moment in moments.values():
                moment.zero_()
        torch.cuda.synchronize()
        return graph.replay

    @torch.no_grad()
    def _accuracy(self):
        images, labels = self._test
        self._network.eval()
        predicted = torch.cat([self._network(part / 255).argmax(1) for part in images.split(_TESTED_AT_ONCE)])
        return (predicted == labels).float().mean().item()
