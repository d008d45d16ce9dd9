"""What all requests share."""

from functools import lru_cache
from typing import Annotated

from anyio import CapacityLimiter
from fastapi import Depends, Request

from filinglake.lake import Lake
from filinglake.settings.serving import ServingSettings
from filinglake.storage.marks import Marks
from filinglake_app.web.library import Library
from filinglake_app.web.originals.studio import Studio


class Service:
    def __init__(self, lake: Lake, settings: ServingSettings) -> None:
        self.lake = lake
        self.settings = settings
        self.marks = Marks(lake.files)
        self.studio = Studio(lake.files, settings)
        self.searching = CapacityLimiter(settings.searches)
        self._library_of = lru_cache(maxsize=1)(Library)

    def library(self) -> Library:
        """Of the release that is live now. A request takes it once, and so sees one release."""
        return self._library_of(self.lake.snapshot())


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
