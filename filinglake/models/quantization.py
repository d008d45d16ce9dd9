"""Replaces a network's linear layers with int8 ones, as far as its vectors allow."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import torch

# Without VNNI, x86 adds pairs of byte products in 16 bits, which full 8-bit weights overflow.
_WEIGHT_LIMIT = 63
_ACTIVATION_LEVELS = 255
_TINY = 1e-8
# The shares of layers to leave in floating point, tried in turn.
_FLOAT_SHARES = (0, 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1)
# Enough tokens to find each layer's outlying channels, few enough to hold for a large model.
_TOKENS_PER_SAMPLE = 128


class Int8Linear(torch.nn.Module):
    """Exports as ONNX Runtime's int8 product, and imitates its rounding until then."""

    def __init__(self, linear: torch.nn.Linear, inputs: torch.Tensor, *, damp: bool) -> None:
        """`inputs` is a sample of what the layer receives, one row per token.

        A few large input channels leave the others little of int8's range. `damp` moves part
        of their size into the weights (as in SmoothQuant), for one more product at run time.
        """
        super().__init__()
        weight = linear.weight.T
        self.damping = None
        if damp:
            peaks = inputs.abs().amax(dim=0).clamp(min=_TINY)
            self.damping = (peaks.median() / peaks).clamp(max=1).sqrt()
            weight = weight / self.damping[:, None]
        self.scale = weight.abs().amax(dim=0).clamp(min=_TINY) / _WEIGHT_LIMIT
        self.weight = (weight / self.scale).round().to(torch.int8).contiguous()
        # The bias also takes up the mean error of the rounded weights.
        typical = inputs.mean(dim=0)
        self.bias = linear(typical) - self._product(self._damped(typical))
        exact = linear(inputs)
        self.error = float((self(inputs) - exact).norm() / exact.norm())

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        x = self._damped(x)
        if torch.compiler.is_exporting():
            return torch.onnx.ops.symbolic(
                "com.microsoft::DynamicQuantizeMatMul",
                (x, self.weight, self.scale, None, self.bias),
                dtype=torch.float32,
                shape=(*x.shape[:-1], len(self.scale)),
                version=1,
            )
        span = x.max().clamp(min=0) - x.min().clamp(max=0)
        step = span.clamp(min=_TINY) / _ACTIVATION_LEVELS
        return self._product((x / step).round() * step) + self.bias

    def _damped(self, x: torch.Tensor) -> torch.Tensor:
        return x if self.damping is None else x * self.damping

    def _product(self, x: torch.Tensor) -> torch.Tensor:
        return x @ self.weight.float() * self.scale


def quantize(network: torch.nn.Module, samples: Sequence[torch.Tensor], cosine: float) -> None:
    """Takes the fastest plan whose unit vectors for the samples keep that mean cosine."""
    expected, inputs = _observe(network, samples)
    for plan in _plans({name: network.get_submodule(name) for name in inputs}, inputs):
        for name, layer in plan.items():
            network.set_submodule(name, layer)
        actual = torch.cat([network(sample) for sample in samples])
        if (actual * expected).sum(dim=1).mean() >= cosine:
            return


def _plans(
    layers: dict[str, torch.nn.Linear], inputs: dict[str, torch.Tensor]
) -> Iterator[dict[str, torch.nn.Module]]:
    """Replacements for the layers, from the fastest to the most exact."""
    yield {name: Int8Linear(layer, inputs[name], damp=False) for name, layer in layers.items()}
    damped = {name: Int8Linear(layer, inputs[name], damp=True) for name, layer in layers.items()}
    worst_first = sorted(damped, key=lambda name: -damped[name].error)
    for share in _FLOAT_SHARES:
        yield damped | {name: layers[name] for name in worst_first[: round(share * len(layers))]}


def _observe(
    network: torch.nn.Module, samples: Sequence[torch.Tensor]
) -> tuple[torch.Tensor, dict[str, torch.Tensor]]:
    """The network's vectors for the samples, and what each linear layer received."""
    names = {m: name for name, m in network.named_modules() if type(m) is torch.nn.Linear}
    seen = defaultdict(list)

    def record(layer: torch.nn.Linear, arguments: tuple[torch.Tensor]) -> None:
        seen[names[layer]].append(arguments[0].flatten(end_dim=-2)[:_TOKENS_PER_SAMPLE].clone())

    hooks = [layer.register_forward_pre_hook(record) for layer in names]
    vectors = torch.cat([network(sample) for sample in samples])
    for hook in hooks:
        hook.remove()
    return vectors, {name: torch.cat(seen.pop(name)) for name in list(seen)}
