"""Search, answers and marks."""

import json
from dataclasses import fields
from datetime import UTC, datetime
from typing import Annotated

from anyio import to_thread
from fastapi import APIRouter, HTTPException, Query, Response
from obstore.exceptions import BaseError

from filinglake.answering.results import Answer
from filinglake.errors import UsageError
from filinglake.evaluation.suites.marks import marked_questions
from filinglake.retrieval.searcher import check_question
from filinglake.storage.marks import Mark
from filinglake_app.web import shapes
from filinglake_app.web.excerpts import excerpts
from filinglake_app.web.service import Served, Service

router = APIRouter()


@router.get("/search", tags=["Questions"])
async def search(
    service: Served, asked: Annotated[shapes.SearchRequest, Query()]
) -> shapes.SearchReply:
    """The best pages, each with its best passage, as `filinglake search --json` prints them."""
    if asked.k > (most := service.settings.max_k):
        raise UsageError(f"k must be from 1 to {most} (the setting serving.max_k).")
    return await to_thread.run_sync(_search, service, asked, limiter=service.searching)


@router.get("/ask", tags=["Questions"])
def ask(service: Served, asked: Annotated[shapes.AskRequest, Query()]) -> Answer:
    """An answer with citations, or the reason for none, as `filinglake ask --json` prints it."""
    return service.lake.ask(asked.q, **asked.model_dump(exclude={"q"}))


@router.post("/ask", tags=["Questions"])
def ask_about_statement(service: Served, asked: shapes.AskBody) -> Answer:
    """The same, for a question that comes with the text of a financial statement."""
    return ask(service, asked)


@router.get("/marks", tags=["Marks"])
def list_marks(service: Served, asked: Annotated[shapes.Asked, Query()]) -> list[Mark]:
    """The pages that are marked for a question."""
    return service.marks.read(_whole_question(asked))


@router.put("/marks", tags=["Marks"], status_code=204)
def mark_page(service: Served, asked: shapes.MarkRequest) -> None:
    """Marks a page as the right or the wrong evidence for a question."""
    question, page = _whole_question(asked), (asked.filing_id, asked.sequence, asked.page)
    check_question(asked.q, 1, service.lake.settings.retrieval)
    if asked.verdict:
        service.library().filing(asked.filing_id).page(asked.sequence, asked.page)
    try:
        if asked.verdict:
            given = asked.model_dump(include=set(Mark.model_fields))
            service.marks.put(Mark(**given, question=question, marked=datetime.now(UTC)))
        else:
            service.marks.remove(question, *page)
    except (OSError, BaseError) as error:
        raise HTTPException(
            409, "The mark was not saved: the lake is read-only or full."
        ) from error


@router.get(
    "/marks/questions",
    tags=["Marks"],
    response_class=Response,
    responses={200: {"content": {"application/x-ndjson": {}}}},
)
def export_marks(service: Served) -> Response:
    """The questions with their right pages, as JSON lines for `filinglake eval questions`."""
    lines = []
    for each in marked_questions(service.lake.files):
        pages = [
            {"document": e.document, "sequence": e.sequence, "page": e.page} for e in each.evidence
        ]
        lines.append(json.dumps({"id": each.id, "question": each.text, "evidence": pages}) + "\n")
    saving = {"Content-Disposition": 'attachment; filename="marks.jsonl"'}
    return Response("".join(lines), headers=saving, media_type="application/x-ndjson")


def _search(service: Service, asked: shapes.SearchRequest) -> shapes.SearchReply:
    found = service.lake.search(asked.q, **asked.model_dump(exclude={"q", "excerpts"}))
    reply = shapes.SearchReply(
        **{field.name: getattr(found, field.name) for field in fields(found)}
    )
    if asked.excerpts:
        reply.excerpts = excerpts(asked.q, found, service.lake.snapshot().searcher.tools)
    return reply


def _whole_question(asked: shapes.Asked) -> str:
    """With its filters spelt out, since an evaluation gives a search nothing but the text."""
    filters = ", ".join(
        filter(None, [asked.company, asked.form, f"FY{asked.year}" if asked.year else None])
    )
    return " ".join(f"{asked.q} ({filters})".split() if filters else asked.q.split())
