import pytest

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("outlier", "cosine", "expected"),
    [(1, 0.99, "plain"), (300, 0.99, "damped"), (300, 0.999999, "float")],
)
def test_the_fastest_plan_that_keeps_the_cosine_is_taken(outlier, cosine, expected):
    import torch

    from filinglake.models.quantization import quantize

    class Network(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.layer = torch.nn.Linear(64, 64)

        def forward(self, tokens):
            return torch.nn.functional.normalize(self.layer(tokens).mean(dim=1))

    torch.manual_seed(0)
    network, samples = Network().requires_grad_(False), torch.randn(20, 1, 8, 64)
    samples[..., 0] *= outlier
    network.layer.weight[:, 0] /= outlier
    exact = torch.cat([network(sample) for sample in samples])

    quantize(network, samples, cosine)

    rounded = torch.cat([network(sample) for sample in samples])
    assert (exact * rounded).sum(dim=1).mean() >= cosine
    if isinstance(network.layer, torch.nn.Linear):
        assert expected == "float"
    else:
        assert expected == ("plain" if network.layer.damping is None else "damped")
