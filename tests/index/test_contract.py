"""What every index does, wherever it is kept."""

import math
import multiprocessing
import os
import pickle
import signal
from datetime import date

import numpy as np
import pytest

from filinglake.errors import FilinglakeError, UsageError
from filinglake.index.interface import Filter, IndexedChunk, IndexedFiling, IndexedPage, PageKey
from tests.index.corpus import (
    DIMENSION,
    EVERYTHING,
    batch,
    content,
    direction,
    filing,
    page,
    query,
)


def key(filing_id, number):
    return PageKey(filing_id, 1, number)


def keys(matches):
    return [match.key for match in matches]


def test_keyword_scores_are_bm25(lake):
    rows = [page("a", 1, "cash cash debt"), page("a", 2, "cash", "tax"), page("a", 3, "lease")]
    index = lake.open(lake.build(rows))

    def bm25(count, length, holders):
        idf = math.log(1 + (3 - holders + 0.5) / (holders + 0.5))
        return idf * 2.2 * count / (count + 1.2 * (0.25 + 0.75 * length / 2))

    assert index.keyword("page", {"cash": 1, "tax": 3, "debt": 0, "absent": 1}, EVERYTHING, 9) == [
        (key("a", 2), None, pytest.approx(bm25(1, 2, 2) + 3 * bm25(1, 2, 1))),
        (key("a", 1), None, pytest.approx(bm25(2, 3, 2))),
    ]
    assert [match[:2] for match in index.keyword("chunk", query("taxes"), EVERYTHING, 9)] == [
        (key("a", 2), 1)
    ]
    assert index.frequencies(["cash", "absent"]) == {"cash": 2 / 3, "absent": 0}
    assert index.frequencies([]) == {}
    assert index.keyword("page", {}, EVERYTHING, 9) == []
    assert index.keyword("page", query("cash"), EVERYTHING, 0) == []
    assert index.keyword("page", {'cash" OR *:*': 1}, EVERYTHING, 9) == []


def test_fields_are_weighed(lake):
    rows = [
        page("a", 1, "goodwill", card="other"),
        page("a", 2, "other", card="goodwill"),
        page("a", 3, "other", section="Goodwill"),
        page("a", 4, "other", "goodwill | 5"),
    ]
    index = lake.open(lake.build(rows))

    def found(**fields):
        matches = index.keyword("page", query("goodwill"), EVERYTHING, 9, fields or None)
        return [match.key.page for match in matches]

    assert found() == [1, 4]
    assert (found(card=1), found(section=1), found(table=1)) == ([2], [3], [4])
    assert found(card=10, section=1) == [2, 3]
    assert found(card=1, section=10) == [3, 2]
    with pytest.raises(UsageError, match="no field 'card'"):
        index.keyword("chunk", query("goodwill"), EVERYTHING, 9, {"card": 1})


def test_vector_scores_are_cosines_to_the_chunk_with_half_its_card(lake):
    texts = [f"text {number}" for number in range(40)]
    rows = [page("a", number, "first", text) for number, text in enumerate(texts)]
    index = lake.open(lake.build([*rows, page("a", 99)]))
    matches = index.vector("chunk", direction("text 7"), EVERYTHING, 100)
    assert matches[0][:2] == (key("a", 7), 1)
    assert len(matches) == 80
    for match in matches:
        text = texts[match.key.page] if match.chunk else "first"
        indexed = direction(text) + direction("first") / 2
        cosine = indexed @ direction("text 7") / np.linalg.norm(indexed)
        assert match.score == pytest.approx(cosine, abs=0.01)
    assert len(index.vector("page", direction("first"), EVERYTHING, 100)) == 40
    assert index.vector("page", np.zeros(DIMENSION, np.float32), EVERYTHING, 5) == []
    with pytest.raises(FilinglakeError, match="has 3 dimensions"):
        index.vector("page", np.ones(3, np.float32), EVERYTHING, 5)


def test_filters_apply_before_the_cut(lake):
    rows = [
        page("a", 1, "cash"),
        page("a", 2, "cash", kind="cover"),
        page("b", 1, "cash", company="Beta & Söhne", form="10-Q"),
        page("c", 1, "cash", fiscal_year=2020),
        page("d", 1, "cash", company=None, form=None, fiscal_year=None),
    ]
    index = lake.open(lake.build(rows))
    cases = [
        (Filter(filing_ids=["d", "b", "absent"]), "b1 d1"),
        (Filter(companies=["Beta & Söhne"]), "b1"),
        (Filter(companies=["Beta"]), ""),
        (Filter(forms=["10-K"], fiscal_years=[2020, 2021]), "c1"),
        (Filter(kinds=["cover"]), "a2"),
        (Filter(pages=[key("a", 2), key("c", 1), key("c", 2), PageKey("b", 2, 1)]), "a2 c1"),
        (Filter(pages=[key("a", 2), key("c", 1)], filing_ids=["c"]), "c1"),
        (Filter(filing_ids=[*map(str, range(70_000)), "d"]), "d1"),
        (Filter(filing_ids=[]), ""),
        (Filter(kinds=[]), ""),
        (Filter(pages=[]), ""),
    ]
    for where, names in cases:
        expected = [key(name[0], int(name[1])) for name in names.split()]
        for level in ("page", "chunk"):
            assert keys(index.keyword(level, query("cash"), where, 2)) == expected
            assert keys(index.vector(level, direction("cash"), where, 2)) == expected


def test_ties_are_ordered_by_key(lake):
    state = lake.build([page("z", number, "cash") for number in range(200, 0, -1)])
    state = lake.build([page("b", number, "cash") for number in (10, 2)], state, pages=202)
    index = lake.open(state)
    expected = [key("b", 2), key("b", 10), key("z", 1)]
    for level in ("page", "chunk"):
        assert keys(index.keyword(level, query("cash"), EVERYTHING, 3)) == expected
        assert keys(index.vector(level, direction("cash"), EVERYTHING, 3)) == expected


def test_pages_and_filings_come_back_as_loaded(lake):
    about = {"cik": 7, "tickers": ["ACM"], "former_names": ["Old"], "fiscal_period": "FY"}
    about["filed"] = date(2024, 2, 1)
    rows = [
        page("new", 1, '売上 "q"\n\0', "a | 1", section="Item 7", label="iv", **about),
        page("new", 2, chunks=None, **about),
        page("old", 1, "cash", period_end=date(2020, 12, 31), fiscal_year=2020),
        page("other", 1, "cash", company="Beta"),
        page("nameless", 1, "cash", company=None),
    ]
    index = lake.open(lake.build(rows))
    new = IndexedFiling(
        "new", "Acme Corp", form="10-K", fiscal_year=2023, period_end=date(2023, 12, 31), **about
    )
    text = '売上 "q"\n\0'
    chunks = [IndexedChunk(0, "text", "Item 7", text), IndexedChunk(1, "table", "Item 7", "a | 1")]
    assert index.pages([key("new", 2), key("absent", 1), key("new", 1)]) == [
        IndexedPage(key("new", 2), new, "new.pdf", None, "text", None, "", []),
        IndexedPage(key("new", 1), new, "new.pdf", "Item 7", "text", "iv", text, chunks),
    ]
    assert [company.filing_id for company in index.companies()] == ["new", "other"]
    acme = index.filings(Filter(companies=["Acme Corp"], kinds=["not a filing's field"]))
    assert [held.filing_id for held in acme] == ["new", "old"]
    assert acme[0] == new


def test_a_lake_without_vectors(lake):
    rows = [page("a", 1, "cash", vector=None)]
    rows[0]["chunks"][0]["vector"] = None
    index = lake.open(lake.build(rows, dimension=None))
    assert keys(index.keyword("chunk", query("cash"), EVERYTHING, 5)) == [key("a", 1)]
    with pytest.raises(UsageError, match="no vectors"):
        index.vector("page", direction(0), EVERYTHING, 5)


def test_an_index_may_be_empty(lake):
    blank = lake.build([page("a", 1)])
    assert content(lake.open(blank))[:2] == ({"page": [[], []], "chunk": [[], []]}, [])
    empty = lake.build([], blank, remove=["a"])
    assert content(lake.open(empty)) == ({"page": [[], []], "chunk": [[], []]}, [], [])
    assert lake.open(empty).frequencies(["cash"]) == {"cash": 0}
    assert lake.can_extend(empty)


def test_states_form_a_tree(lake):
    a, b, c, shorter_a = filing("a", 9), filing("b"), filing("c"), filing("a", 3, edition=1)
    root = lake.build(a + b)
    left = lake.build(shorter_a, root, remove=["a"], pages=8)
    right = lake.build(c, root, remove=["b", "c"], pages=14)
    leaf = lake.build([], left, remove=["b"], pages=3)
    states = [root, left, right, leaf]
    clean = [
        content(lake.open(lake.build(rows))) for rows in (a + b, shorter_a + b, a + c, shorter_a)
    ]
    assert [content(lake.open(state)) for state in states] == clean

    lake.keep(right, leaf)
    assert [content(lake.open(state)) for state in states[2:]] == clean[2:]
    assert [lake.can_extend(state) for state in states] == [False, False, True, True]


def _load_and_die(lake, base):
    from filinglake.index.embedded import update as embedded_update

    embedded_update.PART_PAGES = 4
    update = lake.begin(base)
    update.remove(["a", "b"])
    update.loader()(batch(filing("a", 30, edition=1)))
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.slow
def test_a_killed_update_shows_in_no_state(lake):
    base = lake.build(filing("a") + filing("b"))
    before = content(lake.open(base))
    writer = multiprocessing.get_context("spawn").Process(target=_load_and_die, args=(lake, base))
    writer.start()
    writer.join()
    assert writer.exitcode == -signal.SIGKILL
    after = lake.build(filing("c"), base, pages=15)
    clean = content(lake.open(lake.build(filing("a") + filing("b") + filing("c"))))
    for _ in range(2):
        assert content(lake.open(base)) == before
        assert content(lake.open(after)) == clean
        lake.keep(base, after)


def test_a_filing_may_arrive_in_pieces(lake):
    rows = filing("a", 9) + filing("b", 9)
    update = lake.begin()
    load = update.loader()
    if update.on_workers:
        load = pickle.loads(pickle.dumps(load))
    whole = batch(rows[::2] + rows[1::2])
    for start in (12, 0, 6):
        load(whole.slice(start, 6))
    load(batch([]))
    assert content(lake.open(update.finish(18))) == content(lake.open(lake.build(rows)))


def test_bad_rows_are_refused(lake):
    with pytest.raises(FilinglakeError, match="holds 5 pages where 6 were expected"):
        lake.build(filing("a"), pages=6)
    with pytest.raises(FilinglakeError, match="has 2 dimensions"):
        lake.build([page("a", 1, "cash", vector=[1, 0])])
    with pytest.raises(FilinglakeError, match="NaN"):
        lake.build([page("a", 1, "cash", vector=[math.nan] * DIMENSION)])


def test_a_state_of_another_kind_is_not_extended(lake):
    state = lake.build(filing("a"))
    assert lake.can_extend(state)
    for change in ({"format": "0.0"}, {"backend": "other"}, {"stemmer": "0"}):
        assert not lake.can_extend(state | change)
    with pytest.raises(FilinglakeError, match="vector size"):
        lake.begin(state, dimension=DIMENSION * 2)
    with pytest.raises(FilinglakeError, match="Another version"):
        lake.open(state | {"format": "0.0"})


def test_a_lost_index_says_how_to_rebuild(lake):
    state = lake.build(filing("a"))
    lake.keep()
    assert not lake.can_extend(state)
    with pytest.raises(FilinglakeError, match="filinglake build"):
        content(lake.open(state))
