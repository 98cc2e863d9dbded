"""Errors whose text is meant for the user."""

from annotations.feeds.errors import FeedError
from rewriter.errors import RewriterError


class Refusal(Exception):
    """What was asked cannot be done. The message names the cause and says what to do."""


# A page shows these as a notice, the API as a 400, a job as its reason and a command as its last line.
USER_ERRORS = (Refusal, FeedError, RewriterError)
