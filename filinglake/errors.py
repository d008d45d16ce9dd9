"""Errors that are shown to users as they are. Each message names the cause and the fix."""


class FilinglakeError(Exception):
    """Something failed that the user can put right."""


class UsageError(FilinglakeError):
    """The call or the settings are wrong."""


class LakeBusyError(FilinglakeError):
    """Another writer holds the lake."""


class UnreadableInputError(FilinglakeError):
    """An input is damaged, past a limit or in no filing format. A build quarantines it."""


class SkippedInputError(FilinglakeError):
    """An input is sound but not meant to be indexed. A build counts it and goes on."""


def first_line(error: BaseException) -> str:
    """A library's error, short enough to quote in one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
