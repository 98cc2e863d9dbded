"""The one error that the package raises on purpose."""


class RewriterError(Exception):
    """A fault that the user can act on. Its message is one line, fit to show as it is."""
