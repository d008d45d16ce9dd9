"""The ways in which a request to EDGAR ends badly."""

from filinglake.errors import FilinglakeError, UsageError


class EdgarMissingError(FilinglakeError):
    """EDGAR says in so many words that there is no such file."""


class NoSuchFilerError(UsageError):
    """EDGAR has no list of filings for this CIK."""


class EdgarRefusedError(FilinglakeError):
    """EDGAR will not serve this client. Asking again does not help."""


class EdgarUnavailableError(FilinglakeError):
    """EDGAR is out of reach for now."""


class EdgarThrottledError(EdgarUnavailableError):
    """EDGAR wants all requests to stop for a while."""


class BadReplyError(EdgarUnavailableError):
    """This reply was an error, cut off, or not what was asked for. Other files may be fine."""
