"""An encoder's tokenizer, which loads without the model."""

import os
from collections.abc import Sequence
from pathlib import Path

from tokenizers import Tokenizer

from filinglake.errors import FilinglakeError
from filinglake.models.cache import TOKENIZER
from filinglake.models.spec import EncoderSpec

# Callers already run one thread or process per core.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")


def prompt_length(tokenizer: Tokenizer, prompt: str) -> int:
    # A closing space belongs to the word that follows.
    return len(tokenizer.encode(prompt.rstrip(), add_special_tokens=False))


class PromptedTokenizer:
    """Tokenizes texts as the model reads them: after their prompt."""

    def __init__(self, spec: EncoderSpec, export: Path) -> None:
        self._spec = spec
        self._tokenizer = Tokenizer.from_file(str(export / TOKENIZER))
        self._prompt_length = prompt_length(self._tokenizer, spec.document_prompt)

    def count(self, texts: Sequence[str]) -> list[int]:
        """Each passage's tokens, net of special tokens and prompt."""
        # Counted after the prompt, since some tokenizers split a first word differently.
        prompted = [self._spec.document_prompt + text for text in texts]
        encodings = self._tokenizer.encode_batch_fast(prompted, add_special_tokens=False)
        return [max(len(encoding) - self._prompt_length, 0) for encoding in encodings]

    def document_ids(self, texts: Sequence[str]) -> list[list[int]]:
        """Raises FilinglakeError if a passage is past the window."""
        prompted = [self._spec.document_prompt + text for text in texts]
        encodings = self._tokenizer.encode_batch_fast(prompted)
        overhead = self._prompt_length + self._tokenizer.num_special_tokens_to_add(False)
        for text, encoding in zip(texts, encodings, strict=True):
            if len(encoding) - overhead > self._spec.max_tokens:
                raise FilinglakeError(
                    f"A passage has {len(encoding) - overhead} tokens, but {self._spec.model} "
                    f"reads at most {self._spec.max_tokens}. Split it first: {text[:60]!r}"
                )
        return [encoding.ids for encoding in encodings]

    def query_ids(self, text: str) -> list[int]:
        """A question past the window loses its end."""
        encoding = self._tokenizer.encode(self._spec.query_prompt + text, add_special_tokens=False)
        encoding.truncate(self._spec.max_tokens + self._prompt_length)
        return self._tokenizer.post_process(encoding).ids
