"""Errors whose message is written for the person who has to act on it."""


class AskcourseError(Exception):
    """Base of our own errors. The message names the cause and, where there is one, the remedy."""


class InvalidInput(AskcourseError):
    """A question, filter, date or other value that the caller has to correct."""


class ConfigurationError(AskcourseError):
    """An unknown component, option or model."""


class ParseError(AskcourseError):
    """A file cannot be read. Trying the same file again would not help."""


class Unavailable(AskcourseError):
    """A model or an index cannot be used now, though it may be later."""


class LimitReached(Unavailable):
    """A call to the language model would pass the question's token limit or the course's spending limit."""


class SourceError(AskcourseError):
    """A source cannot be read. If it is `permanent`, trying again will not help until someone acts.

    If it `withholds`, students may be shut out of the source too, and get none of its materials until a sync works.
    """

    def __init__(self, message: str, *, permanent: bool = False, withholds: bool = False) -> None:
        super().__init__(message)
        self.permanent, self.withholds = permanent, withholds


class PluginFault(AskcourseError):
    """A component returned something that its contract rules out."""
