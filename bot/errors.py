"""Failures that are reported to the user instead of shown as a traceback."""


class InputError(Exception):
    """Bad input or settings. The message is one line that names the cause; the exit status is 2."""


class LimitError(Exception):
    """One part of the input is past a stated limit. That part is refused and the rest goes on."""


class UnreadableError(Exception):
    """A file is listed in a snapshot, but git cannot give its content."""
