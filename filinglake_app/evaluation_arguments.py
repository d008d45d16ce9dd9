"""The arguments of `eval`. Like the rest of the grammar, it imports nothing heavy."""

from argparse import ArgumentParser
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("suite", metavar="SUITE")
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
