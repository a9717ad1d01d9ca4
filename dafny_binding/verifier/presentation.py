"""The form in which a result reaches the caller, which is the same whichever way Dafny was run."""

from collections.abc import Iterable

from attrs import evolve

from dafny_binding.verifier.options import Invocation
from dafny_binding.verifier.request import Request
from dafny_binding.verifier.result import Message, Outcome, Proof, Result, Watcher
from dafny_binding.verifier.staging import Stage


def presented(result: Result, request: Request, staged: Stage, plan: Invocation) -> Result:
    """The result with the user's own file names, and with the messages that `shown` keeps."""
    messages = (evolve(message, text=staged.restore_names(message.text)) for message in result.messages)
    return evolve(
        result,
        reason=staged.restore_names(result.reason),
        messages=shown(messages, request),
        ignored_options=plan.ignored,
        output=staged.restore_names(result.output),
    )


def shown(messages: Iterable[Message], request: Request) -> tuple[Message, ...]:
    """The messages in the order of their places, without the warnings of files that are taken on trust.

    Dafny's server has no order of its own, and never sends those warnings.
    """
    extra_roots = {source.path for source in request.extra_roots}

    def is_shown(message: Message) -> bool:
        if message.severity == "error" or message.place is None or request.verify_includes:
            return True
        return message.place.in_root or message.place.path in extra_roots

    return tuple(sorted(filter(is_shown, messages), key=_order))


def watching(on_progress: Watcher | None) -> Watcher:
    """A watcher that passes on only those results in which more has been decided."""
    told: set[Proof] = set()

    def tell(result: Result) -> None:
        decided = {proof for proof in result.proofs if proof.outcome is not Outcome.NOT_CHECKED}
        if on_progress and not decided <= told:
            told.update(decided)
            on_progress(evolve(result, reason="Dafny has not finished yet."))

    return tell


def _order(message: Message) -> tuple[object, ...]:
    places = [message.place, *(related.place for related in message.related)]
    return [(not at.in_root, str(at.path), at.line, at.column) for at in places if at], message.text
