"""How `filinglake train` fits a model."""

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from filinglake.settings.section import Section


class TrainingSettings(Section):
    base_model: str | None = None
    """The hub name or folder to start from. By default, the lake's encoder or its reranker."""
    generated: NonNegativeInt | None = None
    """How many questions to make of the lake's tables and headings. By default 2,000, or none if
    labelled questions are given."""
    folds: NonNegativeInt = 5
    """Folds of the cross-validation on labelled questions, split by filing. 0 skips it."""
    epochs: PositiveInt = 1
    """Passes over the examples."""
    batch_size: int = Field(default=32, ge=2)
    """Questions in one step. For the page scorer, their passages are each other's negatives."""
    negatives: PositiveInt = 2
    """Hard negatives for each question: wrong pages of its filing that keywords rank highest."""
    learning_rate: PositiveFloat = 5e-5
    """The peak, after a warm-up of a tenth of the steps."""
    max_tokens: int = Field(default=128, ge=16)
    """Texts are cut to this length while training, which costs time in proportion to it."""
    seed: int = 0
    """Fixes the generated questions, the folds and the order of the examples."""
