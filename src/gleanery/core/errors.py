"""One family of errors. Each message says what failed, on what, and what to do about it."""

from gleanery.core.notices import FrontEnd, Notice, as_notice, restate, with_hint


class GleaneryError(Exception):
    """Any failure that Gleanery can explain.

    Where the remedy is a flag or a command, the message is a `Notice`, whose code leads to a hint.
    """

    def __init__(self, message: str = "") -> None:
        super().__init__(str(message))
        self._notice = as_notice(message)
        if self.hint:
            self.add_note(self.hint)  # so that a traceback shows it

    @property
    def notice(self) -> Notice:
        """The message as a notice. A handler may have added to `args` since it was raised."""
        return self._notice if self._notice == str(self) else restate(str(self), self._notice)

    @property
    def code(self) -> str:
        return self.notice.code

    @property
    def hint(self) -> str | None:
        return self.notice.hint

    def explain(self, front_end: FrontEnd) -> str:
        """The message and any notes added to it, each with its hint for that front end."""
        notes = [note for note in getattr(self, "__notes__", ()) if note != self.hint]
        return " ".join(with_hint(part, front_end) for part in (self.notice, *notes))


class UsageError(GleaneryError, ValueError):
    """An argument, flag or setting is wrong."""


class NotFoundError(GleaneryError, LookupError):
    """No record has the given id or name."""


class ConflictError(GleaneryError):
    """A decision contradicts an earlier one, which the message names."""


class WorkspaceError(GleaneryError):
    """The database cannot be opened, read or written."""


class NewerWorkspaceError(WorkspaceError):
    """A newer release has written the database."""


class LimitError(GleaneryError):
    """A page is beyond a stated limit."""


class NoListError(GleaneryError):
    """A page holds no list of items."""


class MissingPartError(GleaneryError):
    """The work needs an extra or a program that is not installed."""

    @classmethod
    def for_extra(cls, extra: str, purpose: str) -> "MissingPartError":
        from importlib.metadata import requires

        marked = (line.partition(";") for line in requires("gleanery") or ())
        packages = " ".join(f'"{name.strip()}"' for name, _, marker in marked if extra in marker)
        return cls(
            f"{purpose} needs the '{extra}' extra. In Gleanery's folder, run: "
            f'pip install ".[{extra}]" - or anywhere: pip install {packages}'
        )


class FetchError(GleaneryError):
    """A page could not be fetched."""

    def __init__(self, url: str, reason: str, *, status: int | None = None) -> None:
        super().__init__(restate(f"{url}: {reason}", reason))
        self.url = url
        self.reason = reason
        self.status = status


class ModelError(GleaneryError):
    """A language model gave no usable answer. `outcome` names the cause in the accounts."""

    outcome = "rejected"


class ModelKeyError(ModelError):
    """The server does not accept the key."""

    outcome = "bad_key"


class ModelCreditError(ModelError):
    """The account has no credit left, or has reached its own spending limit."""

    outcome = "no_credit"


class ModelUnreachableError(ModelError):
    """The server cannot be reached, or did not answer in time."""

    outcome = "unreachable"


class ModelBusyError(ModelError):
    """The server is overloaded or broken, or asks for fewer calls."""

    outcome = "busy"


class ModelRefusedError(ModelError):
    outcome = "refused"


class ModelTruncatedError(ModelError):
    outcome = "truncated"


class PromptTooLongError(ModelTruncatedError):
    """The question does not fit the model's context, so the server cut it or turned it away."""

    outcome = "too_long"


class ModelEmptyError(ModelError):
    outcome = "empty"


class ModelOutputError(ModelError):
    """The reply is not in the form that was asked for."""

    outcome = "invalid"


class SpendingCapError(ModelError):
    """The call was not made, since it could pass the spending cap."""


class StopRequested(BaseException):
    """Ends a wait because the job was interrupted or cancelled.

    Not an `Exception`, so that no handler mistakes it for a failed page.
    """
