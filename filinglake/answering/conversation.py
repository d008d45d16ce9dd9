"""The language model's part in one answer: every call is kept, and can be played back."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from filinglake.errors import FilinglakeError
from filinglake.models.language import Reply, language_model, prompt, room
from filinglake.settings.language import LanguageSettings

R = TypeVar("R", bound=Reply)
T = TypeVar("T")
U = TypeVar("U")


class Conversation:
    def __init__(
        self, settings: LanguageSettings, recorded: Sequence[Mapping[str, Any]] | None = None
    ) -> None:
        """With `recorded` calls, their replies are used and nothing is sent."""
        self._settings = settings
        self._model = language_model(settings) if recorded is None else None
        self._replies = {json.dumps(call["messages"]): call["reply"] for call in recorded or ()}
        self.calls: list[dict[str, Any]] = []

    def ask(
        self, instructions: str, data: Mapping[str, Any], schema: type[R], *, light: bool = False
    ) -> R:
        if self._model:
            call = self._model.ask(instructions, data, schema, light=light)
            self.calls.append(call.as_json())
            return call.reply
        reply = self._replies.get(json.dumps(prompt(instructions, data, schema)))
        if reply is None:
            raise FilinglakeError("its prompts are no longer those that were recorded")
        return schema.model_validate(reply)

    def each(self, work: Callable[[T], U], items: Iterable[T]) -> list[U]:
        return self._model.each(work, items) if self._model else list(map(work, items))

    def room(self, instructions: str, data: Mapping[str, Any], schema: type[Reply]) -> int:
        return room(self._settings, instructions, data, schema)
