"""Getting ready, during a build, what would make the first search slow."""

from filinglake.retrieval.stages.reranking import Rerank
from filinglake.retrieval.strategies import build_strategy
from filinglake.settings.retrieval import FEATURES
from filinglake.settings.root import Settings


def prepare_search(settings: Settings) -> None:
    """Refuses a faulty strategy, and exports its rerankers unless this machine has done so."""
    retrieval, has_model = settings.retrieval, settings.encoder.model is not None
    for stage in build_strategy(retrieval.strategy, retrieval, has_model=has_model):
        model = stage.model_in(retrieval) if isinstance(stage, Rerank) else None
        if model and model != FEATURES and retrieval.device == "cpu":
            from filinglake.models.reranker import export_reranker

            export_reranker(model, retrieval)
