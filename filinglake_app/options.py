"""The options that several commands share."""

import os
from argparse import Namespace
from typing import TypedDict

from filinglake.settings.root import Choices, read_assignments


def choices_of(args: Namespace, *flags: str) -> Choices:
    """`flags` are settings that the command also takes as a flag named for their key."""
    given = {name: getattr(args, name.partition(".")[2]) for name in flags}
    overrides = {name: value for name, value in given.items() if value is not None}
    return Choices.gather(args.config, args.profile, read_assignments(args.set) | overrides)


def location_of(args: Namespace) -> str:
    return str(args.lake or os.environ.get("FILINGLAKE_LAKE") or "lake")


class SearchOptions(TypedDict):
    strategy: str | None
    company: str | None
    form: str | None
    year: int | None


def search_options(args: Namespace) -> SearchOptions:
    return SearchOptions(
        strategy=args.strategy, company=args.company, form=args.form, year=args.year
    )
