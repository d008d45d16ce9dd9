"""The options that several commands share."""

import os
from argparse import Namespace
from typing import Any

from filinglake.settings.root import Choices, read_assignments


def choices_of(args: Namespace, *flags: str) -> Choices:
    """`flags` are settings that the command also takes as a flag named for their key."""
    given = {name: getattr(args, name.partition(".")[2]) for name in flags}
    overrides = {name: value for name, value in given.items() if value is not None}
    return Choices.gather(args.config, args.profile, read_assignments(args.set) | overrides)


def location_of(args: Namespace) -> str:
    return str(args.lake or os.environ.get("FILINGLAKE_LAKE") or "lake")


def search_options(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("strategy", "company", "form", "year")}
