"""The options that every command shares."""

import os
from argparse import Namespace

from filinglake.settings.root import Choices, read_assignments


def choices_of(args: Namespace) -> Choices:
    return Choices.gather(args.config, args.profile, read_assignments(args.set))


def location_of(args: Namespace, default: str = "lake") -> str:
    return str(args.lake or os.environ.get("FILINGLAKE_LAKE") or default)
