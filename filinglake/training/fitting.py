"""The training loop."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import torch
from transformers import get_linear_schedule_with_warmup

from filinglake.pipeline.progress import Progress
from filinglake.settings.training import TrainingSettings
from filinglake.training.examples import Example
from filinglake.training.learners import Learner

_WARM_UP_SHARE = 0.1


def fit(
    learner: Learner, examples: Sequence[Example], settings: TrainingSettings, progress: Progress
) -> list[float]:
    """Trains the model in place, and returns the loss of each step."""
    torch.manual_seed(settings.seed)
    batches = list(_batches(examples, settings))
    model = learner.model
    # Few words are in any batch, yet their table is half of a small model's weights to update.
    for module in model.modules():
        if isinstance(module, torch.nn.Embedding):
            module.requires_grad_(False)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, settings.learning_rate, fused=True)
    warm_up = int(len(batches) * _WARM_UP_SHARE)
    schedule = get_linear_schedule_with_warmup(optimizer, warm_up, len(batches))
    losses = []
    with _shortened(learner, settings), progress("train", sum(map(len, batches))) as advance:
        for batch in batches:
            loss = learner.loss(batch)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            losses.append(loss.item())
            advance(len(batch))
    return losses


def ranks(learner: Learner, examples: Sequence[Example], settings: TrainingSettings) -> list[int]:
    """The place of each positive among its negatives, from 1. A tie counts against it."""
    found = []
    with _shortened(learner, settings), torch.inference_mode():
        for example in examples:
            texts = [each.text for each in (example.positive, *example.negatives)]
            scores = learner.scores(example.question, texts)
            found.append(int((scores >= scores[0]).sum()))
    return found


def _batches(examples: Sequence[Example], settings: TrainingSettings) -> Iterator[list[Example]]:
    """Questions on one page stay together, so that they share the work of reading it."""
    chance = random.Random(settings.seed)
    by_page = defaultdict(list)
    for example in examples:
        hardest = example.negatives[: settings.negatives]
        by_page[example.positive.page].append(replace(example, negatives=hardest))
    for _ in range(settings.epochs):
        pages = chance.sample(list(by_page.values()), len(by_page))
        ordered = [example for page in pages for example in page]
        for start in range(0, len(ordered), settings.batch_size):
            yield ordered[start : start + settings.batch_size]


@contextmanager
def _shortened(learner: Learner, settings: TrainingSettings) -> Iterator[None]:
    """Dropout stays off: its random numbers cost a CPU much time, and a few steps don't overfit."""
    model = learner.model.eval()
    window = model.max_seq_length
    model.max_seq_length = min(window, settings.max_tokens)
    try:
        yield
    finally:
        model.max_seq_length = window
