"""Errors whose text is meant for the user."""

import errno

from annotations.feeds.errors import FeedError
from rewriter.errors import RewriterError


class Refusal(Exception):
    """What was asked cannot be done. The message names the cause and says what to do."""


# A page shows these as a notice, the API as a 400, a job as its reason and a command as its last line.
USER_ERRORS = (Refusal, FeedError, RewriterError)

DISK_FULL = "The server's disk is full. Nothing that was stored is harmed. Free some space, then try again."


def is_disk_full(error: Exception) -> bool:
    """As the operating system, SQLite or PostgreSQL reports it."""
    cause = error.__cause__ or error
    return (
        getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        or getattr(cause, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
        or getattr(cause, "sqlstate", None) == "53100"
    )
