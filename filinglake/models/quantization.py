"""Replaces a network's linear layers with int8 ones, as far as its vectors allow."""

from collections import defaultdict
from collections.abc import Sequence
import os
import torch

# Without VNNI, x86 adds pairs of byte products in 16 bits, which full 8-bit weights overflow.
_WEIGHT_LIMIT = 63
_ACTIVATION_LEVELS = 255
_TINY = 1e-8


class Int8Linear(torch.nn.Module):
    """Exports as ONNX Runtime's int8 product, and imitates its rounding until then."""

    def __init__(self, linear: torch.nn.Linear, inputs: torch.Tensor, smooth: bool) -> None:
        super().__init__()
        weight = linear.weight.T
        peaks = inputs.abs().amax(dim=0)
        self.damping = (peaks.median() / peaks).clamp(max=1).sqrt() if smooth else None
        damped = weight / self.damping[:, None] if smooth else weight
        self.scale = damped.abs().amax(dim=0).clamp(min=_TINY) / _WEIGHT_LIMIT
        self.weight = (damped / self.scale).round().to(torch.int8).contiguous()
        self.bias = torch.zeros(linear.out_features)
        self.bias = (linear(inputs) - self(inputs, False)).mean(dim=0)

    def forward(self, x: torch.Tensor, rounded=True) -> torch.Tensor:
        if self.damping is not None:
            x = x * self.damping
        if torch.compiler.is_exporting():
            return torch.onnx.ops.symbolic(
                "com.microsoft::DynamicQuantizeMatMul",
                (x, self.weight, self.scale, None, self.bias),
                dtype=torch.float32,
                shape=(*x.shape[:-1], len(self.scale)),
                version=1,
            )
        step = (x.max().clamp(min=0) - x.min().clamp(max=0)).clamp(min=_TINY) / _ACTIVATION_LEVELS
        return (
            (x / step).round() * step if rounded else x
        ) @ self.weight.float() * self.scale + self.bias


def inputs_of(network, samples):
    seen = defaultdict(list)
    hooks = [
        m.register_forward_pre_hook(lambda _, a, n=n: seen[n].append(a[0].flatten(0, -2)))
        for n, m in network.named_modules()
        if type(m) is torch.nn.Linear
    ]
    for s in samples:
        network(s)
    for h in hooks:
        h.remove()
    return {n: torch.cat(v) for n, v in seen.items()}


def quantize(network, samples, c):
    for n, x in inputs_of(network, samples).items():
        network.set_submodule(n, Int8Linear(network.get_submodule(n), x, False))
