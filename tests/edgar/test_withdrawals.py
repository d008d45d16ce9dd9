from datetime import date

import pytest

from filinglake.pipeline.build import STEPS
from filinglake.pipeline.edgar_fetch import catch_up, fetch_relisted
from filinglake.pipeline.edgar_withdrawals import BadIndexError, reconcile
from filinglake.sources.edgar.errors import EdgarMissingError
from filinglake.sources.files import SourceFile
from filinglake.storage.delta import Query
from tests.edgar_server import submission

INDEX = "/Archives/edgar/full-index/2023/QTR1/master.gz"


def test_only_what_edgar_really_withdrew_is_removed(edgar, build):
    day = date(2023, 2, 1)
    numbers = [edgar.add(11, "8-K", day) for _ in range(8)]
    filings = list(edgar.filings.values())
    catch_up(build, build.plan.settings.edgar)
    own = submission("0000000011-23-000001", (11,), "8-K", day, "A user's copy, in no index.")
    build.take_in([SourceFile("/own.txt", "own.txt", lambda: own)])
    STEPS["parse"](build.plan, build.engine, build.progress)

    def run(**changes):
        settings = build.plan.settings.model_copy(update={"edgar": edgar.settings(**changes)})
        return reconcile(build.engine.warehouse, settings)

    def removed():
        rows = build.engine.rows(Query("SELECT * FROM removals WHERE reason = 'withdrawn'"))
        return sorted(row["filing_id"] for row in rows)

    assert (run().compared, removed()) == (8, [])

    for listed in (filings[:4], []):
        edgar.files[INDEX] = edgar.index(listed)
        with pytest.raises(BadIndexError, match=f"lacks {8 - len(listed)} of the lake's 8"):
            run()
    edgar.fail(INDEX, edgar.missing(INDEX))
    with pytest.raises(EdgarMissingError):
        run()
    assert removed() == []

    # The second was only given a date in another quarter.
    filings[0].withdrawn = True
    edgar.files[INDEX] = edgar.index(filings[2:])
    assert run(contact=None).compared == 0
    assert (run().unconfirmed, removed()) == (numbers[1:2], numbers[:1])

    edgar.files.clear()
    for filing in filings[:6]:
        filing.withdrawn = True
    with pytest.raises(BadIndexError):
        run()
    edgar.fail("/submissions/", edgar.missing("/submissions/"))
    assert run(max_withdrawn_share=1).withdrawn == numbers[1:6]


def test_a_filing_that_is_listed_anew_is_fetched_again_once(edgar, build):
    day = date(2023, 2, 1)
    moved, mislabelled, _ = (edgar.add(11, "8-K", day) for _ in range(3))
    catch_up(build, build.plan.settings.edgar)
    STEPS["parse"](build.plan, build.engine, build.progress)
    edgar.add(12, "8-K", day, accession=moved)
    edgar.filings[mislabelled].form = "10-Q"

    def weekly():
        found = reconcile(build.engine.warehouse, build.plan.settings)
        again = fetch_relisted(build, found.relisted)
        STEPS["parse"](build.plan, build.engine, build.progress)
        return sorted(again)

    assert [weekly(), weekly()] == [[moved, mislabelled], []]
    ciks = build.engine.rows(Query("SELECT cik FROM filings ORDER BY filing_id"))
    assert [row["cik"] for row in ciks] == [12, 11, 11]
