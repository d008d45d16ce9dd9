"""The application: the API under /api, and the page that uses it."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from anyio import to_thread
from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from filinglake import __doc__ as summary
from filinglake.errors import FilinglakeError, UnreadableInputError, UsageError
from filinglake.lake import Lake
from filinglake.settings.serving import ServingSettings
from filinglake_app.web.gate import Gate, check_exposure, problem
from filinglake_app.web.library import NotFoundError
from filinglake_app.web.routes import filings, questions, state
from filinglake_app.web.service import Service
from filinglake_app.web.shapes import Problem

_STATIC = Path(__file__).with_name("static")
_STATUS_OF = {NotFoundError: 404, UsageError: 422, UnreadableInputError: 409, FilinglakeError: 503}
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": Problem, "description": description}
    for status, description in {
        400: "The request is malformed, or its Host header is not this server's.",
        401: "The token is missing or wrong.",
        403: "A page of another site made the request.",
        404: "The release has no such filing, page, table or cell.",
        409: "The original could not be drawn, or the mark could not be saved.",
        413: "The body is too long.",
        414: "The address is too long.",
        422: "A parameter is wrong, or past its limit.",
        503: "The server is busy, or its index, store or language model is out of reach.",
    }.items()
}
# For health checks and static files, when the API's requests hold all their threads.
_SPARE_THREADS = 8


def make_app(lake: Lake, settings: ServingSettings) -> FastAPI:
    check_exposure(settings)
    service = Service(lake, settings)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        threads = to_thread.current_default_thread_limiter()
        threads.total_tokens = settings.max_requests + _SPARE_THREADS
        yield
        service.studio.close()

    app = FastAPI(
        title="filinglake",
        summary=summary,
        version=version("filinglake"),
        lifespan=lifespan,
        # FastAPI's own documentation pages load their scripts from elsewhere.
        docs_url=None,
        redoc_url=None,
        max_body_size=settings.max_request_kb * 1024,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.add_middleware(Gate, settings=settings)
    for kind in (*_STATUS_OF, RequestValidationError):
        app.add_exception_handler(kind, _explain)

    # The gate checks the token. This only tells OpenAPI of it.
    security = [Depends(HTTPBearer(auto_error=False))] if settings.token else []
    api = APIRouter(prefix="/api", responses=_PROBLEMS, dependencies=security)
    for module in (questions, filings, state):
        api.include_router(module.router)
    app.include_router(api)

    # Some systems' registries call scripts plain text, and a browser then refuses a module.
    mimetypes.add_type("text/javascript", ".js")
    # Some installers link a package's files to their cache.
    app.mount("/static", StaticFiles(directory=_STATIC, follow_symlink=True))
    for path in ("/", "/filings", "/status", "/docs"):
        app.add_api_route(path, _page, include_in_schema=False)
    return app


async def _page() -> FileResponse:
    return FileResponse(_STATIC / "index.html")


async def _explain(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        causes = (f"{each['loc'][-1]}: {each['msg']}." for each in error.errors())
        return problem(422, " ".join(causes))
    status = next(code for kind, code in _STATUS_OF.items() if isinstance(error, kind))
    return problem(status, str(error))
