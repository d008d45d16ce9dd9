"""Filings, their pages and their tables."""

import re
from pathlib import Path as FilePath
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Query, Response
from fastapi.responses import HTMLResponse

from filinglake_app.web import shapes
from filinglake_app.web.grids import cells_csv, printed_csv
from filinglake_app.web.library import NotFoundError, OpenFiling
from filinglake_app.web.originals.pictures import Picture
from filinglake_app.web.service import Served, Service

router = APIRouter()

_LARGEST = 2**31 - 1
_PAGE = "/pages/{filing_id}/{sequence}/{page}"
_TABLE = "/tables/{filing_id}/{sequence}/{number}"
_SHEET = (FilePath(__file__).parents[1] / "originals/sheet.html").read_text("utf-8")
# The markup is sanitised. Should anything get past that, it still can't run or fetch.
_SHEET_POLICY = {
    "Content-Security-Policy": (
        "sandbox allow-same-origin; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    )
}

FilingId = Annotated[str, Path(description="The accession number, else the content hash.")]
Sequence = Annotated[int, Path(ge=1, le=_LARGEST, description="The document's number, from 1.")]
PageNumber = Annotated[int, Path(ge=1, le=_LARGEST, description="From 1, as in a PDF viewer.")]
TableNumber = Annotated[int, Path(ge=0, le=_LARGEST, description="In its document, from 0.")]
Asked = Annotated[shapes.HighlightRequest, Query()]


def _filing(service: Served, filing_id: FilingId) -> OpenFiling:
    return service.library().filing(filing_id)


Opened = Annotated[OpenFiling, Depends(_filing)]


@router.get("/filings", tags=["Filings"])
def list_filings(
    service: Served, asked: Annotated[shapes.FilingsRequest, Query()]
) -> shapes.FilingList:
    """By company, the latest first."""
    return service.library().filings(asked)


@router.get("/filings/{filing_id}", tags=["Filings"])
def get_filing(filing: Opened) -> shapes.FilingContents:
    """One filing, with its documents."""
    return filing.contents


@router.get("/filters", tags=["Filings"])
def list_filters(service: Served) -> shapes.Choices:
    """The lake's companies, forms and fiscal years."""
    return service.library().choices


@router.get(_PAGE, tags=["Pages"])
def get_page(
    service: Served, filing_id: FilingId, sequence: Sequence, page: PageNumber
) -> shapes.Page:
    """A page's text and tables."""
    library = service.library()
    opened = library.filing(filing_id).page(sequence, page)
    return shapes.Page(
        **opened.row,
        release=library.release,
        filing=opened.filing.contents,
        blocks=opened.blocks,
        tables=[placed.table for placed in opened.tables.values()],
    )


@router.get(
    f"{_PAGE}/image",
    tags=["Pages"],
    response_class=Response,
    responses={200: {"content": {"image/png": {}}}},
)
def get_image(service: Served, filing: Opened, sequence: Sequence, page: PageNumber) -> Response:
    """A PDF's page, as a PNG."""
    return Response(_picture(service, filing, sequence, page).png, media_type="image/png")


@router.get(f"{_PAGE}/highlights", tags=["Pages"])
def get_highlights(
    service: Served, filing: Opened, sequence: Sequence, page: PageNumber, asked: Asked
) -> shapes.Highlights:
    """Where a passage or some cells stand on a PDF's page."""
    opened = filing.page(sequence, page)
    cells = [table.boxes[at] for table, at in opened.cells(asked.cell)]
    picture = _picture(service, filing, sequence, page)
    found = [
        {"kind": kind, "box": box}
        for kind, ranges in opened.quoted(asked).items()
        for box in picture.boxes(opened.row["text"], opened.regions, ranges)
    ]
    found += [{"kind": "focus", "box": box} for box in cells if box]
    return shapes.Highlights(width=picture.size[0], height=picture.size[1], highlights=found)


@router.get(
    f"{_PAGE}/html",
    tags=["Pages"],
    response_class=Response,
    responses={200: {"content": {"text/html": {}}}},
)
def get_html(
    service: Served, filing: Opened, sequence: Sequence, page: PageNumber, asked: Asked
) -> HTMLResponse:
    """A page of an HTML or text filing, sanitised, with a passage or some cells highlighted."""
    opened = filing.page(sequence, page)
    if (source := filing.source(sequence)).format == "pdf":
        raise NotFoundError("The document is a PDF. Ask for the page's /image.")
    ranges = opened.quoted(asked)
    ranges["focus"] += [t.ranges[at] for t, at in opened.cells(asked.cell) if at in t.ranges]
    if not (sheet := service.studio.sheet(source, filing.texts(sequence), page, ranges)):
        raise NotFoundError("The page could not be found in the original. See its text instead.")
    return HTMLResponse(_SHEET + sheet, headers=_SHEET_POLICY)


@router.get(_TABLE, tags=["Tables"])
def get_table(filing: Opened, sequence: Sequence, number: TableNumber) -> shapes.Table:
    """A table, as a grid and as cells that carry their headings."""
    return filing.table(sequence, number)


@router.get(
    f"{_TABLE}/csv",
    tags=["Tables"],
    response_class=Response,
    responses={200: {"content": {"text/csv": {}}}},
)
def get_csv(
    filing: Opened,
    sequence: Sequence,
    number: TableNumber,
    layout: Annotated[
        Literal["printed", "cells"],
        Query(description="The grid, or a line for each cell with its value, scale and period."),
    ] = "printed",
) -> Response:
    """A table as CSV. Text that a spreadsheet would run as a formula gets an apostrophe."""
    table = filing.table(sequence, number)
    stem = re.sub(r"[^A-Za-z0-9_-]+", "_", filing.contents.name.rsplit(".", 1)[0])[:80]
    name = f"{stem}-p{table.page}-table{number}{'-cells' * (layout == 'cells')}.csv"
    return Response(
        (cells_csv if layout == "cells" else printed_csv)(table),
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
        media_type="text/csv",
    )


def _picture(service: Service, filing: OpenFiling, sequence: int, page: int) -> Picture:
    filing.page(sequence, page)
    if (source := filing.source(sequence)).format != "pdf":
        raise NotFoundError("The document is no PDF. Ask for the page's /html.")
    return service.studio.picture(source, page)
