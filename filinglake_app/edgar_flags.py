"""What the EDGAR flags of `build` mean for this call, and for what the lake follows."""

from argparse import Namespace
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from filinglake.errors import UsageError
from filinglake.settings.edgar import EdgarSettings
from filinglake.settings.root import Choices
from filinglake.storage.files import LakeFiles
from filinglake.storage.releases import Releases
from filinglake_app.output import tell


@dataclass(frozen=True)
class EdgarCall:
    choices: Choices
    """With what the lake is to follow from now on."""
    settings: EdgarSettings
    """For this call."""
    fetch: bool
    until: date | None = None
    once: dict[str, Any] = field(default_factory=dict)
    """The settings that apply to this call alone."""

    def config(self) -> dict[str, Any]:
        """For the raw store's asset."""
        until = self.until and str(self.until)
        return {"fetch": self.fetch, "until": until, "selection": self.once}


def read_edgar_flags(args: Namespace, lake: LakeFiles, choices: Choices) -> EdgarCall:
    """A wrong selection is refused here, before a lake is made for it or remembers it."""
    remembered = Releases(lake).remembered_settings()
    standing = choices.over(remembered).edgar
    named = bool(args.ticker or args.cik)
    if not (named or args.form or args.since or args.until):
        # A candidate is compared with the live release, so it should hold the same filings.
        plain = not (args.paths or args.no_fetch or args.candidate)
        call = EdgarCall(choices, standing, fetch=plain and standing.follows_something)
        return _checked(call, standing, lake) if call.fetch else call

    from filinglake.sources.edgar.feed import holds_feed

    feed = any(map(holds_feed, args.paths))
    # One company's early start must not become every filer's.
    once = feed or (named and standing.every_filer)
    changes: dict[str, Any] = {"forms": args.form, "since": args.since and str(args.since)}
    changes = {key: value for key, value in changes.items() if value}
    if named and once:
        changes |= {"tickers": args.ticker, "ciks": args.cik, "every_filer": False}
    elif named:
        added = {"tickers": args.ticker, "ciks": args.cik}
        changes |= {key: [*getattr(standing, key), *new] for key, new in added.items() if new}
    elif not standing.follows_something:
        changes["every_filer"] = True
    changed = choices.overriding({f"edgar.{key}": value for key, value in changes.items()})
    settings, fetch = changed.over(remembered).edgar, not (feed or args.no_fetch)
    if once:
        return _checked(EdgarCall(choices, settings, fetch, args.until, changes), standing, lake)
    call = _checked(EdgarCall(changed, settings, fetch, args.until), standing, lake)
    for key in changes.keys() & choices.standing.get("edgar", {}).keys():
        tell(f"note: Later runs will take edgar.{key} from your settings file or environment.")
    if args.until and not args.dry_run:
        tell("note: --until is not remembered, so the next plain build fetches what came after it.")
    return call


def _checked(call: EdgarCall, before: EdgarSettings, lake: LakeFiles) -> EdgarCall:
    settings = call.settings
    if settings.since and call.until and call.until < settings.since:
        raise UsageError(f"--until {call.until} is before the first day, {settings.since}.")

    from filinglake.pipeline.edgar_listing import check_selection

    check_selection(settings, lake, {*settings.ciks} - {*before.ciks}, fetching=call.fetch)
    return call
