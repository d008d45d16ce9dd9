"""`ask` against inline XBRL facts, answered from the same filings with their tags stripped.

    python -m benchmarks.answers LAKE [--part NAME] [--misses]

The lake is built if it is missing. docs/answers.md describes the parts.
"""

import argparse
import random
import re
import time
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from math import isclose
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.answers_truth import Report, read_report
from benchmarks.corpus import inline_xbrl_filings, read_text
from benchmarks.xbrl_facts import strip_tags
from filinglake import Lake
from filinglake.answering.expressions import Arithmetic, Expression, Line, Number, read_formula
from filinglake.answering.figures.quantities import Quantity, combine
from filinglake.answering.results import Answer, NoAnswerError
from filinglake_app.cli import main as filinglake

DATA = tomllib.loads((Path(__file__).parent / "questions" / "answers.toml").read_text("utf-8"))
_ORDINALS = ["first", "second", "third"]
_LEGAL_FORM = re.compile(r"(?i)^the |,? (?:inc|corp|corporation|company|co)\b.*")
_LABELS_A_REPORT = 40
_REPORTS_A_WORDING = 4


@dataclass(frozen=True, slots=True)
class Case:
    question: str
    gold: float | None
    """None if the lake lacks it."""
    kind: str
    signed: bool = True


def short_name(report: Report) -> str:
    return _LEGAL_FORM.sub("", report.company).title()


def period_words(report: Report, back: int, length: int | None, end, choose) -> str:
    year, quarter = divmod(report.year * 4 + report.quarter - 1 - back, 4)
    day = f"{end:%B} {end.day}, {end.year}"
    if length is None:
        named = f"FY{year}" if quarter == 3 else f"Q{quarter + 1} FY{year}"
        return choose([f"at the end of {named}", f"as of {day}"])
    months = {1: "three", 2: "six", 3: "nine", 4: "twelve"}[length]
    if length == 4:
        return choose([f"in FY{year}", f"in fiscal {year}", f"for the year ended {day}"])
    named = (
        f"in Q{quarter + 1} {year}" if length == 1 else f"year to date as of Q{quarter + 1} {year}"
    )
    return choose([f"for the {months} months ended {day}", named])


def items(reports: list[Report], chance: random.Random) -> Iterator[Case]:
    """Every period of the usual line items, under an analyst's names for them."""
    for report in reports:
        for name, item in DATA["items"].items():
            concept = next(
                (c for c in item["concepts"] if any(f.concept == c for f in report.facts)), None
            )
            periods = {
                (f.back, f.length): f for f in reversed(report.facts) if f.concept == concept
            }
            for fact in periods.values():
                # Equity and cash also stand in roll-forwards, at dates with no balance sheet.
                if fact.length is None and not any(
                    f.concept == "Assets" and f.back == fact.back for f in report.facts
                ):
                    continue
                when = period_words(report, fact.back, fact.length, fact.end, chance.choice)
                unit, scale = item.get("unit", [" in USD millions", 1e6])
                asked = chance.choice(item["names"])
                yield Case(
                    f"What was {short_name(report)}'s {asked} {when}{unit}?",
                    fact.amount / scale,
                    name,
                )


def labels(reports: list[Report], chance: random.Random) -> Iterator[Case]:
    """Any tagged amount of the statements and notes, by its row's own label, if no other has it."""
    for report in reports:
        concepts = defaultdict(set)
        for fact in report.facts:
            concepts[fact.label.lower()].add(fact.concept)
        facts = [
            fact
            for fact in report.facts
            if len(concepts[fact.label.lower()]) == 1
            and fact.scale > 1
            and fact.back >= 0
            and fact.length != 0
            and len(fact.label.split()) > 1
            and not re.search(r"\d|shares|(?i:balance)", fact.label)
        ]
        for fact in chance.sample(facts, min(len(facts), _LABELS_A_REPORT)):
            when = period_words(report, fact.back, fact.length, fact.end, chance.choice)
            question = (
                f"What was {short_name(report)}'s {fact.label.lower()} {when} in USD millions?"
            )
            yield Case(question, fact.amount / 1e6, "label", signed=False)


def worded(part: str, reports: list[Report], chance: random.Random) -> Iterator[Case]:
    """Each wording, for a few reports. Its formula is over items, where `x_1` is a year before."""
    for kind, entries in DATA[part].items():
        for template, formula in entries:
            suitable = [r for r in reports if (r.quarter < 4) == ("{q" in template.lower())]
            cases = []
            for report in chance.sample(suitable, len(suitable)):
                try:
                    gold = _evaluate(read_formula(formula, Line), report).value
                except (KeyError, NoAnswerError):
                    continue  # The report lacks an item, or it has no such rate.
                cases.append(Case(_filled(template, report), gold, kind))
            yield from cases[:_REPORTS_A_WORDING]


def absent(lake: Lake) -> Iterator[Case]:
    """What no filing of the lake holds, counting back from each company's first annual report."""
    filings = lake.table("filings", ["company", "fiscal_year", "form"]).to_pylist()
    annual = sorted((f["fiscal_year"], f["company"]) for f in filings if f["form"] == "10-K")
    directory = lake.snapshot().searcher.tools.directory
    first = {
        directory.company_of(name): Report(Path(), name, year, 4, []) for year, name in annual[::-1]
    }
    for kind, templates in DATA["absent"].items():
        questions = (
            _filled(template, report) for template in templates for report in first.values()
        )
        yield from (Case(question, None, kind) for question in dict.fromkeys(questions))


def with_typos(reports: list[Report], chance: random.Random) -> Iterator[Case]:
    """The wordings, each with one word mistyped: two letters swapped, or one dropped or doubled."""
    for case in worded("wordings", reports, chance):
        if words := list(re.finditer(r"[A-Za-z]{5,}", case.question)):
            word = chance.choice(words)
            at = chance.randrange(word.start() + 1, word.end() - 1)
            one, other = case.question[at : at + 2]
            slip = chance.choice([other + one, other, one + one + other])
            yield replace(case, question=case.question[:at] + slip + case.question[at + 2 :])


def _filled(template: str, report: Report) -> str:
    name, year, quarter = short_name(report), report.year, report.quarter
    years = {f"y{back or ''}": year - back for back in range(12)} | {"far": year + 20}
    return template.format(
        c=name, lower=name.lower(), yy=f"{year % 100:02}", yy1=f"{(year - 1) % 100:02}",
        q=quarter, qth=_ORDINALS[quarter % 4 - 1], **years,
    )  # fmt: skip


def _evaluate(expression: Expression, report: Report) -> Quantity:
    match expression:
        case Number(value=value):
            return Quantity.constant(value)
        case Arithmetic(operator=operator, left=left, right=right):
            return combine(operator, _evaluate(left, report), _evaluate(right, report))
    name, to_date, years = re.fullmatch(r"(.*?)(_ytd)?(?:_(\d))?", expression.id).groups()
    length = report.quarter if to_date or report.quarter == 4 else 1
    return Quantity.constant(
        report.amount(DATA["items"][name]["concepts"], 4 * int(years or 0), length)
    )


def is_right(value: float, case: Case) -> bool:
    """Within 1%, or equal at the rounding of a value that was asked to be rounded."""
    value, gold = (value, case.gold) if case.signed else (abs(value), abs(case.gold))
    places = len(f"{value:f}".rstrip("0").partition(".")[2])
    was_rounded = re.search(r"decimal|nearest|dp|whole", case.question)
    return isclose(value, gold, rel_tol=0.01) or bool(was_rounded and round(gold, places) == value)


def outcome_of(answer: Answer, case: Case) -> str:
    if answer.value is None:
        return "right" if case.gold is None and answer.abstained else "no value"
    return "right" if case.gold is not None and is_right(answer.value, case) else "wrong"


def run(lake: Lake, name: str, cases: list[Case], show_misses: bool) -> None:
    counts, started = Counter(), time.process_time()
    for case in cases:
        answer = lake.ask(case.question)
        outcome = outcome_of(answer, case)
        counts[outcome] += 1
        if show_misses and outcome != "right":
            print(
                f"  {outcome} [{case.kind}] {case.question} = {case.gold}"
                f"\n      {answer.answer[:260]!r}"
            )
    right, valued = counts["right"], counts["right"] + counts["wrong"]
    print(
        f"{name}: {len(cases)} questions, right {right / len(cases):.3f},"
        f" wrong value {counts['wrong']},"
        f" neither {counts['no value']}, right among the first two {right / valued:.3f},"
        f" {1000 * (time.process_time() - started) / len(cases):.0f} CPU ms each"
    )


def build(location: Path, reports: list[Report]) -> None:
    with TemporaryDirectory() as folder:
        for number, report in enumerate(reports):
            Path(folder, f"{number}.htm").write_text(strip_tags(read_text(report.path)), "utf-8")
        filinglake(["build", folder, "--lake", str(location), "--profile", "lexical"])


PARTS = {
    "items": items,
    "labels": labels,
    "wordings": partial(worded, "wordings"),
    "typos": with_typos,
    "later": partial(worded, "later"),
    "fresh": partial(worded, "fresh"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", type=Path)
    parser.add_argument("--part", action="append", choices=[*PARTS, "absent"])
    parser.add_argument("--misses", action="store_true")
    args = parser.parse_args()
    reports = cache(lambda: list(filter(None, map(read_report, inline_xbrl_filings()))))
    if not args.lake.exists():
        build(args.lake, reports())
    lake = Lake.open(args.lake, settings={"answering.audit": False})
    for name in args.part or [*PARTS, "absent"]:
        cases = absent(lake) if name == "absent" else PARTS[name](reports(), random.Random(0))
        run(lake, name, list(cases), args.misses)


if __name__ == "__main__":
    main()
