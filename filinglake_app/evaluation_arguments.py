"""The arguments of `eval` and `train`. Like the rest of the grammar, it imports nothing heavy."""

from argparse import ArgumentParser, _ActionsContainer
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "suite",
        choices=["financebench", "financerag", "questions", "marks"],
        metavar="SUITE",
        help="financebench, financerag, questions for a CSV or JSONL file of your own, or marks"
        " for the pages that were marked in `serve`",
    )
    parser.add_argument(
        "data", nargs="?", type=Path, metavar="DATA", help="the suite's folder or file"
    )
    parser.add_argument(
        "--filings", type=Path, metavar="PATH", help="what to build if there is no lake yet"
    )
    _repeated(parser, "--only", "SET", "one of FinanceRAG's sets")
    parser.add_argument(
        "--engine", choices=["local", "spark"], help="rerank in batches on this engine"
    )

    compared = parser.add_argument_group("what to compare (the first is the baseline)")
    _repeated(compared, "--strategy", "NAME", "a retrieval strategy")
    _repeated(compared, "--release", "N|NAME", "a release, a candidate, or `live`")
    compared.add_argument(
        "--conditions", type=Path, metavar="FILE", help="a TOML file of [[condition]] tables"
    )

    reported = parser.add_argument_group("what to report")
    reported.add_argument(
        "--answers", action="store_true", help="score the answers of `ask`, instead of the search"
    )
    reported.add_argument(
        "--oracles", action="store_true", help="also search within the gold filing and gold pages"
    )
    reported.add_argument(
        "--quick",
        action="store_true",
        help="one search a question: no uncollapsed recall, BLEU, ROUGE-L, plots or traces",
    )
    _repeated(reported, "--by", "COLUMN", "break the results down by a column of the questions")
    reported.add_argument("--misses", action="store_true", help="list the missed questions")
    reported.add_argument("--markdown", action="store_true", help="print one Markdown table")
    reported.add_argument("--no-log", action="store_true", help="leave MLflow out")


def add_training_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "questions",
        nargs="*",
        type=Path,
        metavar="QUESTIONS",
        help="labelled CSV or JSONL, or a FinanceBench folder (default: generate questions)",
    )
    parser.add_argument(
        "--model", choices=["page-scorer", "reranker"], default="page-scorer", help="what to train"
    )
    parser.add_argument("--marks", action="store_true", help="add the pages marked in `serve`")
    parser.add_argument("--generated", type=int, metavar="N", help="questions to generate")
    parser.add_argument(
        "--folds", type=int, metavar="N", help="of the cross-validation; 0 for none"
    )
    parser.add_argument("--candidate", metavar="NAME", help="then build a candidate with the model")


def _repeated(parser: _ActionsContainer, flag: str, metavar: str, help_: str) -> None:
    parser.add_argument(
        flag, action="append", default=[], metavar=metavar, help=f"{help_}; may be repeated"
    )
