"""The `filinglake` command."""

import gc
import logging
import os
import sys
from collections.abc import Sequence

from filinglake.errors import FilinglakeError, UsageError
from filinglake.garbage import collect_rarely
from filinglake_app.arguments import make_parser
from filinglake_app.output import FAILED, INTERRUPTED, WRONG_CALL, tell

_FULL_DISK = ("No space left on device", "Disk quota exceeded", "database or disk is full")


def run() -> None:
    collect_rarely()
    status = main()
    # The scans on exit take a second or two. Without them, torch's extensions report leaks.
    if "torch" not in sys.modules:
        gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    parser = make_parser()
    args = parser.parse_args(argv)
    if args.version:
        from importlib.metadata import version

        print(f"filinglake {version('filinglake')}")
        return 0
    if "load" not in args:
        parser.print_help(sys.stderr)
        return WRONG_CALL
    for logger in map(logging.getLogger, ("filinglake", "spark_jobs")):
        logger.handlers, logger.propagate = [_Notices()], False
        logger.setLevel(logging.INFO)
    try:
        status: int = args.load()(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        tell("Interrupted. What was committed is kept; run the command again to go on.")
        return INTERRUPTED
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if os.environ.get("FILINGLAKE_DEBUG"):
            raise
        tell(f"error: {_explain(error)}")
        return WRONG_CALL if isinstance(error, UsageError) else FAILED
    return status


def _explain(error: Exception) -> str:
    if isinstance(error, FilinglakeError):
        return str(error)
    # The storage libraries report the system's errors as text, followed by their own trace.
    text = str(error).split("\n\nDebug source")[0].strip()
    if any(words in text for words in _FULL_DISK):
        return "The disk is full. Free some space and run the command again; nothing is lost."
    if "disk I/O error" in text:  # All that SQLite says when it can't even begin its log.
        return "The disk is full or failing. Check it and run the command again; nothing is lost."
    if "Permission denied" in text or "Read-only file system" in text:
        return f"{text}\nUse a folder that you may write to, or change its permissions."
    return f"{type(error).__name__}: {text}\nSet FILINGLAKE_DEBUG=1 to see where it was raised."


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(f"note: {record.getMessage()}")
