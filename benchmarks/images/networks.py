"""The HN paper's image networks and norms. Each network takes a norm, and a number to divide its widths by."""

from functools import partial

import torch
from torch import nn
from torch.nn import functional
from torchvision.models import resnet, vgg

from bci_app.models import HabituationNorm


class BatchNorm(nn.BatchNorm2d):
    """Batch normalisation for convolutions and dense layers alike."""

    def _check_input_dim(self, x):
        """Accept any shape."""


class BatchRenorm(BatchNorm):
    """Ioffe's batch renormalisation, whose limits open up over the first 5,000 steps."""

    def forward(self, x):
        """Normalise by the batch's moments, then correct towards the running ones."""
        if not self.training:
            return super().forward(x)
        shape = (-1,) + (1,) * (x.ndim - 2)
        ramp = (self.num_batches_tracked / 5000).clamp(max=1)
        with torch.no_grad():
            variance, mean = torch.var_mean(x, [0, *range(2, x.ndim)], correction=0)
            deviation = (self.running_var + self.eps).sqrt()
            r = ((variance + self.eps).sqrt() / deviation).clamp(1 / (1 + 2 * ramp), 1 + 2 * ramp)
            d = ((mean - self.running_mean) / deviation).clamp(-5 * ramp, 5 * ramp)
            self.running_mean.lerp_(mean, 0.01)
            self.running_var.lerp_(variance, 0.01)
            self.num_batches_tracked += 1
        normalised = functional.batch_norm(x, None, None, training=True, eps=self.eps)
        return normalised * (r * self.weight).view(shape) + (d * self.weight + self.bias).view(shape)


NORMS = {
    "none": lambda channels: nn.Identity(),
    "BN": BatchNorm,
    "LN": partial(nn.GroupNorm, 1),
    "GN": lambda channels: nn.GroupNorm(32 if channels % 32 == 0 else 2, channels),
    "BRN": BatchRenorm,
    "HN": HabituationNorm,
    "HN-in-loop": partial(HabituationNorm, average_in_loop=True),
}
# torch has one kernel for each of the other norms. On a GPU, these are worth compiling.
MANY_SMALL_OPERATIONS = (BatchRenorm, HabituationNorm)


def lenet(norm, narrow):
    """LeNet-5, with the paper's sigmoids. It is small enough as it is, so it is never narrowed."""
    layers = [nn.Conv2d(3, 6, 5), norm(6), nn.Sigmoid(), nn.MaxPool2d(2), nn.Conv2d(6, 16, 5), norm(16), nn.Sigmoid()]
    layers += [nn.MaxPool2d(2), nn.Flatten(), nn.Linear(400, 120), norm(120), nn.Sigmoid()]
    return nn.Sequential(*layers, nn.Linear(120, 84), norm(84), nn.Sigmoid(), nn.Linear(84, 10))


def vgg16(norm, narrow, activation=nn.Sigmoid):
    """torchvision's convolutions, with the paper's sigmoids and a head sized for 32-pixel images."""
    widths = [width if width == "M" else width // narrow for width in vgg.cfgs["D"]]
    layers = vgg.make_layers(widths, batch_norm=True)
    for i, layer in enumerate(layers):
        if isinstance(layer, nn.BatchNorm2d | nn.ReLU):
            layers[i] = activation() if isinstance(layer, nn.ReLU) else norm(layer.num_features)
    return nn.Sequential(layers, nn.Flatten(), nn.Linear(512 // narrow, 10))


class ResNet50(resnet.ResNet):
    """torchvision's ResNet-50. Narrowing leaves its first convolution as it is."""

    def __init__(self, norm, narrow):
        self._narrow = narrow
        super().__init__(resnet.Bottleneck, [3, 4, 6, 3], norm_layer=norm)
        self.fc = nn.Linear(self.inplanes, 10)

    def _make_layer(self, block, planes, *others, **options):
        return super()._make_layer(block, planes // self._narrow, *others, **options)


NETWORKS = {"lenet": lenet, "vgg16": vgg16, "vgg16-relu": partial(vgg16, activation=nn.ReLU), "resnet50": ResNet50}
