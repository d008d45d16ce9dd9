"""The state of the server and of its lake."""

from typing import Any

from fastapi import APIRouter, Request, Response

from filinglake.pipeline.status import lake_status
from filinglake_app.web import shapes
from filinglake_app.web.gate import COOKIE, cookie_for
from filinglake_app.web.service import Served

router = APIRouter(tags=["State"])


@router.get("/health", openapi_extra={"security": []})
def health(service: Served) -> shapes.Health:
    """The release that is being served. It needs no token, and answers on a busy server too."""
    return shapes.Health(release=service.lake.release.number)


@router.get("/status")
def status(service: Served) -> dict[str, Any]:
    """Releases, pending work and the quarantine, as `filinglake status --json` prints them."""
    return lake_status(service.lake.files)


@router.post("/session", status_code=204)
def sign_in(service: Served, request: Request, response: Response) -> None:
    """Trades the token for a cookie, which a browser also sends for pictures and downloads."""
    if token := service.settings.token:
        response.set_cookie(
            COOKIE,
            cookie_for(token.get_secret_value()),
            httponly=True,
            samesite="strict",
            secure=request.url.scheme == "https",
        )
