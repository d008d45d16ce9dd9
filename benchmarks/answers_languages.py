"""How often `ask` cites a gold page of an English filing, for questions in other languages.

    python -m benchmarks.answers_languages LAKE [--profile NAME]

The lake, of four annual reports, is built if it is missing.
"""

import argparse
import tomllib
from pathlib import Path

from benchmarks.corpus import edgar_filings
from filinglake import Lake
from filinglake.evaluation.running import labels_of
from filinglake.evaluation.suites.loading import load_path
from filinglake.index.interface import PageKey
from filinglake_app.cli import main as filinglake

_QUESTIONS = Path(__file__).parent / "questions"
_REPORTS = ("apple-inc_10-K", "home-depot_10-K", "nike-inc_10-K", "nvidia-corp_10-K")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lake", type=Path)
    parser.add_argument("--profile", default="multilingual")
    args = parser.parse_args()
    if not args.lake.exists():
        files = [str(path) for path in edgar_filings() if path.name.startswith(_REPORTS)]
        filinglake(["build", *files, "--lake", str(args.lake), "--profile", args.profile])
    lake = Lake.open(args.lake, settings={"answering.audit": False})
    translated = tomllib.loads((_QUESTIONS / "answers_translated.toml").read_text("utf-8"))
    labels = labels_of(lake, load_path(_QUESTIONS / "edgar.jsonl")).gold
    golds = [gold for gold in labels if gold.question.id in translated["questions"]]
    for at, language in enumerate(["en", *translated["languages"]]):
        cited = abstained = 0
        for gold in golds:
            answer = lake.ask([gold.question.text, *translated["questions"][gold.question.id]][at])
            pages = {PageKey(each.filing_id, each.sequence, each.page) for each in answer.citations}
            cited += bool(pages.intersection(gold.pages))
            abstained += answer.abstained
        print(f"{language}: of {len(golds)}, {cited} cite a gold page and {abstained} abstain")


if __name__ == "__main__":
    main()
