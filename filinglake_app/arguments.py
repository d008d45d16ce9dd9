"""The command line's grammar. It imports nothing heavy, so that `--help` is instant."""

from argparse import ArgumentParser, _SubParsersAction
from datetime import date
from importlib import import_module
from pathlib import Path
from typing import Any

from filinglake import __doc__ as summary
from filinglake_app import evaluation_arguments


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="filinglake",
        description=summary,
        epilog="Exit status: 0 done, 1 failed, 2 wrong call, 3 done with inputs in quarantine.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    _add_building(commands)
    _add_reading(commands)
    _add_operating(commands)
    return parser


def _command(commands: "_SubParsersAction[Any]", name: str, run: str, help_: str) -> ArgumentParser:
    """`run` is `module:function` in the commands package."""
    parser: ArgumentParser = commands.add_parser(
        name, help=help_, description=help_, allow_abbrev=False
    )
    module, function = run.split(":")
    parser.set_defaults(
        load=lambda: getattr(import_module(f"filinglake_app.commands.{module}"), function)
    )
    common = parser.add_argument_group("options of every command")
    common.add_argument("--lake", metavar="DIR|URI", help="the lake (default: ./lake)")
    common.add_argument("--config", type=Path, metavar="FILE", help="a TOML file of settings")
    common.add_argument("--profile", metavar="NAME", help="default, lexical, multilingual or gpu")
    common.add_argument(
        "--set", action="append", default=[], metavar="SECTION.KEY=VALUE", help="one setting"
    )
    common.add_argument("--json", action="store_true", help="print JSON alone")
    return parser


def _add_building(commands: "_SubParsersAction[Any]") -> None:
    _command(commands, "demo", "demo:run", "Build, search and evaluate a lake of fictional filings")

    build = _command(commands, "build", "build:run", "Add filings, update every table and publish")
    build.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="file, folder, archive")
    build.add_argument(
        "--metadata", type=Path, metavar="FILE", help="CSV or JSONL that overrides filing data"
    )
    build.add_argument("--engine", choices=["local", "spark"], help="default: local")
    build.add_argument("--dry-run", action="store_true", help="say what would be done, and stop")
    build.add_argument("--candidate", metavar="NAME", help="build beside the live release")
    build.add_argument(
        "--retry-quarantine", action="store_true", help="parse the quarantined files again"
    )
    edgar = build.add_argument_group("from EDGAR (needs the setting edgar.contact)")
    _add_lists(edgar, ticker="AAPL", cik="320193", form="10-K")
    edgar.add_argument("--since", type=first_day, metavar="DATE", help="2020, or 2020-06-30")
    edgar.add_argument("--until", type=last_day, metavar="DATE", help="2023, or 2023-06-30")
    edgar.add_argument("--no-fetch", action="store_true", help="download no filings this time")


def _add_reading(commands: "_SubParsersAction[Any]") -> None:
    search = _command(commands, "search", "search:run", "Find the pages that hold the evidence")
    _add_question(search)
    search.add_argument("-k", type=int, default=5, metavar="N", help="pages to show (default: 5)")

    ask = _command(
        commands, "ask", "ask:run", "Answer with citations, or say that the filings don't"
    )
    _add_question(ask).add_argument(
        "--replay", metavar="ID", help="work a recorded answer out again"
    )
    ask.add_argument("--after", metavar="ID", help="the answer that this question follows up")
    ask.add_argument(
        "--statement",
        type=Path,
        metavar="FILE",
        help="the financial statement under review, as text",
    )

    serve = _command(commands, "serve", "serve:run", "Serve the web page and the HTTP API")
    serve.add_argument("--port", type=int, metavar="N", help="default: 8000; 0 for any free one")
    serve.add_argument("--host", metavar="ADDRESS", help="any but loopback needs serving.token")
    serve.add_argument("--release", metavar="N|NAME", help="an earlier release, or a candidate")

    parse = _command(commands, "parse", "parse:run", "Show one filing's data, pages and tables")
    parse.add_argument("file", type=Path, metavar="FILE")
    parse.add_argument("--page", type=int, metavar="N", help="print this page alone")

    evaluate = _command(commands, "eval", "evaluate:run", "Score retrieval and log it to MLflow")
    evaluation_arguments.add_arguments(evaluate)

    train = _command(commands, "train", "train:run", "Fit the page scorer and register it")
    evaluation_arguments.add_training_arguments(train)


def _add_question(parser: ArgumentParser) -> Any:
    """Returns the group of arguments of which one must be given."""
    asked = parser.add_mutually_exclusive_group(required=True)
    asked.add_argument("question", nargs="?", metavar="QUESTION")
    asked.add_argument(
        "--queries", type=Path, metavar="FILE", help="JSONL with _id and text; prints JSON lines"
    )
    parser.add_argument("--strategy", metavar="NAME", help="a retrieval strategy")
    parser.add_argument("--company", help="only this company, by name or ticker")
    parser.add_argument("--form", help="only this form, such as 10-K")
    parser.add_argument("--year", type=int, help="only this fiscal year")
    parser.add_argument("--release", metavar="N|NAME", help="an earlier release, or a candidate")
    return asked


def _add_operating(commands: "_SubParsersAction[Any]") -> None:
    _command(commands, "status", "status:run", "Show releases, runs and the quarantine")

    promote = _command(commands, "promote", "releases:promote", "Publish a candidate")
    promote.add_argument("name", metavar="NAME")
    instead = promote.add_mutually_exclusive_group()
    instead.add_argument("--force", action="store_true", help="even if it scores worse")
    instead.add_argument("--discard", action="store_true", help="give the candidate up instead")

    rollback = _command(commands, "rollback", "releases:rollback", "Go back to an earlier release")
    rollback.add_argument("release", nargs="?", metavar="RELEASE", help="default: the one before")

    remove = _command(commands, "remove", "releases:remove", "Take filings or companies out")
    remove.add_argument("filings", nargs="*", metavar="FILING", help="an id, or a file's name")
    _add_lists(remove, ticker="AAPL", cik="320193")
    instead = remove.add_mutually_exclusive_group()
    instead.add_argument("--keep-filings", action="store_true", help="only stop following them")
    instead.add_argument("--undo", action="store_true", help="bring the filings back")

    pin = _command(commands, "pin", "releases:pin", "Spare a release from `maintain`")
    pin.add_argument("release", nargs="?", metavar="RELEASE", help="default: the live one")
    pin.add_argument("--undo", action="store_true", help="unpin it")

    _command(
        commands,
        "maintain",
        "releases:maintain",
        "Reconcile with EDGAR, compact the tables and delete old releases",
    )

    ui = _command(commands, "ui", "ui:run", "Start Dagster, its daemon and MLflow for this lake")
    ui.add_argument("--port", type=int, default=3000, help="Dagster's (default: 3000)")
    ui.add_argument("--mlflow-port", type=int, default=5000, help="default: 5000")


def _add_lists(parser: Any, **examples: str) -> None:
    for name, example in examples.items():
        parser.add_argument(
            f"--{name}",
            action="extend",
            type=_listed,
            default=[],
            help=f"such as {example}; repeat it, or separate several with commas",
        )


def _listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def first_day(text: str) -> date:
    return date(int(text), 1, 1) if len(text) == 4 else date.fromisoformat(text)


def last_day(text: str) -> date:
    return date(int(text), 12, 31) if len(text) == 4 else date.fromisoformat(text)
