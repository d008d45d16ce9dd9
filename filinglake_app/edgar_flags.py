"""What the EDGAR flags of `build` mean for this call, and for what the lake follows."""

from argparse import Namespace
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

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
    once: dict[str, Any] = field(default_factory=dict)
    """The settings that apply to this call alone."""

    def config(self) -> dict[str, Any]:
        """For the raw store's asset."""
        return {"fetch": self.fetch, "selection": self.once}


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
    days = {"since": args.since, "until": args.until}
    changes: dict[str, Any] = {key: str(day) for key, day in days.items() if day}
    if args.form:
        changes["forms"] = args.form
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
        return _checked(EdgarCall(choices, settings, fetch, changes), standing, lake)
    call = _checked(EdgarCall(changed, settings, fetch), standing, lake)
    tell_if_overruled(choices, changes)
    return call


def named_companies(args: Namespace) -> EdgarSettings:
    named = {"edgar.tickers": args.ticker, "edgar.ciks": args.cik}
    return Choices().overriding(named).over().edgar


def tell_if_overruled(choices: Choices, keys: Iterable[str]) -> None:
    for key in sorted(choices.standing.get("edgar", {}).keys() & keys):
        tell(f"note: Later runs will take edgar.{key} from your settings file or environment.")


def _checked(call: EdgarCall, before: EdgarSettings, lake: LakeFiles) -> EdgarCall:
    from filinglake.pipeline.edgar_listing import check_selection

    check_selection(
        call.settings, lake, {*call.settings.ciks} - {*before.ciks}, fetching=call.fetch
    )
    return call
