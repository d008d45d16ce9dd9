"""Stages that have a language model say the question in other words."""

from typing import Literal

from pydantic import Field

from filinglake.index.terms import terms
from filinglake.retrieval.stages.base import Details, Stage
from filinglake.retrieval.state import Search

_TASKS = {
    "paraphrase": "Reword the question in {count} different ways, using the terms that SEC"
    " filings use. Keep its companies, periods and meaning.",
    "hyde": "Write {count} short passage(s) as an SEC filing would print them, each answering"
    " the whole question. Invent any figures that you need.",
    "multi-hyde": "Split the question into up to {count} different things that must be looked up."
    " For each, write a short passage as an SEC filing would print it. Invent any figures that"
    " you need.",
}
_LONGEST_REWRITE = 1200  # Characters: about an encoder's window.


class Rewrite(Stage):
    """Paraphrases, or imagined answers (HyDE). Both feed dense and keyword search."""

    style: Literal["paraphrase", "hyde", "multi-hyde"] = "paraphrase"
    count: int = Field(default=3, ge=1, le=10)
    keyword_weight: float = Field(default=0.2, ge=0)
    """Of the rewrites' words, beside the 1 of the question's own."""

    def run(self, search: Search) -> Details:
        # The client's HTTP library is slow to import, and most searches never need it.
        from filinglake.models.language import Reply, language_model

        class Rewrites(Reply):
            texts: list[str]

        task = _TASKS[self.style].format(count=self.count)
        model = language_model(search.tools.language)
        reply = model.ask(task, {"question": search.question}, Rewrites, light=True).reply
        texts = [text[:_LONGEST_REWRITE] for text in reply.texts if terms(text)][: self.count]
        search.rewrites += texts
        # The figures are invented.
        words = (term for text in texts for term in terms(text) if not term[0].isdigit())
        search.query.keywords = dict.fromkeys(words, self.keyword_weight) | search.query.keywords
        return {"texts": texts}
