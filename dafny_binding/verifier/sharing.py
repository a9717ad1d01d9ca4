"""One run of Dafny for several files of the same program, and each file's share of its result.

Every file of a project sees the whole project, so a run for each would resolve all of it again and again.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path

from attrs import evolve

from dafny_binding.verifier.installation import Dafny
from dafny_binding.verifier.judgement import conclusion
from dafny_binding.verifier.options import invocation
from dafny_binding.verifier.presentation import shown
from dafny_binding.verifier.request import Request
from dafny_binding.verifier.result import Location, Message, Outcome, Proof, Result, RunVerdict
from dafny_binding.verifier.staging import identity, stage


def groups(dafny: Dafny, requests: Sequence[Request]) -> list[list[int]]:
    """The indices of the requests, grouped where Dafny would be given the same texts and the same options."""
    found: dict[Hashable, list[int]] = defaultdict(list)
    for index, request in enumerate(requests):
        found[_program(dafny, request) or index].append(index)
    return list(found.values())


def joined(requests: Sequence[Request]) -> Request:
    """The one request for a group. It has the time of them all."""
    first, *others = requests
    seconds = sum(request.time_limit for request in requests)
    return evolve(first, extra_roots=tuple(other.root for other in others), time_limit=seconds)


def shares(result: Result, requests: Sequence[Request]) -> list[Result | None]:
    """What each request would have got by itself. It is None where only a run of its own can tell."""
    is_unresolved = not result.finished and result.verdict is RunVerdict.REJECTED and not result.proofs
    if not (result.finished or is_unresolved or result.verdict is RunVerdict.TIMEOUT):
        return [None for _ in requests]  # One file may have made Dafny crash.
    if is_unresolved:
        return [evolve(result, messages=_seen_from(request, result.messages)) for request in requests]

    parts = [_part(result, request) for request in requests]
    owned = {proof for part in parts for proof in part.proofs}
    if any(_is_fault(proof) and proof not in owned for proof in result.proofs):
        return [None for _ in requests]
    # A proof can fail at a place in another file, such as a trait's or that of a module that it refines.
    errors = [message for message in result.messages if message.severity == "error"]
    if sum(len(_errors(part)) for part in parts) == len(errors) and all(map(_is_consistent, parts)):
        return list(parts)
    return [None if _errors(part) or any(map(_is_fault, part.proofs)) else part for part in parts]


def _program(dafny: Dafny, request: Request) -> Hashable | None:
    if request.verify_includes or request.extra_roots or request.root.path is None or not request.root.declarations:
        return None
    staged = stage(request)
    sources = (staged.files[name].source if name in staged.files else None for name in staged.program())
    texts = frozenset((_normal(source.path), source.text) for source in sources if source)
    plan = invocation(dafny, request, ())
    return texts, plan.command, plan.ignored


def _part(result: Result, request: Request) -> Result:
    names = {declaration.name for declaration in request.root.declarations}
    tails = {name.split(".", dropped)[-1] for name in names for dropped in range(name.count(".") + 1)}
    proofs = tuple(proof for proof in result.proofs if proof.name in (tails if proof.abridged else names))
    messages = tuple(m for m in _seen_from(request, result.messages) if m.place is None or m.place.in_root)
    verdict, reason = conclusion(proofs, skipped=result.skipped) if result.finished else (result.verdict, result.reason)
    return evolve(result, verdict=verdict, reason=reason, messages=messages, proofs=proofs)


def _seen_from(request: Request, messages: Sequence[Message]) -> tuple[Message, ...]:
    root = _normal(request.root.path)

    def moved(place: Location | None) -> Location | None:
        if place is None:
            return None
        in_root = _normal(place.path) == root
        return evolve(place, path=request.root.path if in_root else place.path, in_root=in_root)

    def seen(message: Message) -> Message:
        related = tuple(evolve(each, place=moved(each.place)) for each in message.related)
        return evolve(message, place=moved(message.place), related=related)

    return shown(map(seen, messages), request)


def _is_consistent(part: Result) -> bool:
    return bool(_errors(part)) == any(map(_is_fault, part.proofs))


def _errors(result: Result) -> list[Message]:
    return [message for message in result.messages if message.severity == "error"]


def _is_fault(proof: Proof) -> bool:
    return proof.outcome in (Outcome.FAILED, Outcome.TIMEOUT)


def _normal(path: Path | None) -> str | None:
    return identity(path) if path else None
