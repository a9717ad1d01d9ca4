"""A record that these very files passed a policy, with what that rests on.

It is not signed, so it is no proof of who made it. `compare` therefore measures everything again.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from attrs import Factory, evolve, frozen

from dafny_binding.assessment.bundle import Bundle, Packer
from dafny_binding.assessment.grading import failures
from dafny_binding.assessment.jobs import measure_in
from dafny_binding.assessment.measurement import Job, Measurement, recorded_options, tool_versions
from dafny_binding.assessment.policy import Policy
from dafny_binding.assessment.samples import Sample
from dafny_binding.engine.options import Options
from dafny_binding.errors import InputError
from dafny_binding.sources.decoding import read_text
from dafny_binding.sources.paths import absolute, shown_path
from dafny_binding.workers.pool import Pool

SCHEMA = 1
KIND = "dafny-binding certificate"

_RESULTS = ("surfaces", "entries", "components", "assumptions")
_AS_WRITTEN = "Its contract is its own, and was run as it is written. A new certificate would be refused:"


@frozen
class Submission:
    """What is to be certified. The sample's `folder` is the certificate's, from which its paths start."""

    sample: Sample
    policy: Policy
    options: Options
    entry: str | None = None


@frozen
class Attempt:
    """There is a `certificate` only if there are no `failures`."""

    certificate: dict[str, Any] | None
    failures: list[str]
    result: Measurement


@frozen
class CertificateCheck:
    """A certificate holds if there are no `faults`. `notes` are for its reader all the same."""

    faults: list[str]
    notes: list[str] = Factory(list)


def certify(claim: Submission, *, as_written: bool = False) -> Attempt:
    """Raises `InputError` if a file cannot be read."""
    if claim.options.toolchain is None or not claim.policy.verify:
        raise ValueError("a certificate needs a run of Dafny")
    bundle = _pack(claim)
    job = Job(bundle, evolve(claim.options, warm=False), entry=claim.entry, as_written=as_written, probe=True)
    with closing(Pool(1)) as pool:
        result = measure_in(pool, job)
    if failed := failures(claim.policy, result):
        return Attempt(None, failed, result)
    certificate = {
        "schema": SCHEMA,
        "kind": KIND,
        **_inputs(bundle),
        "tools": tool_versions(claim.options),
        "options": recorded_options(claim.options),
        "policy": {"verify": claim.policy.verify, "behaviour": claim.policy.behaviour},
        **({"entry": claim.entry} if claim.entry else {}),
        "entries": result.entries,
        "surfaces": {
            "verifier": result.verifier,
            "binding": result.binding,
            "behaviour": result.behaviour,
            "from_tests": result.from_tests,
        },
        "components": [
            {
                key: getattr(component, key)
                for key in ("name", "binding", "references", "helper", "verifier", "behaviour")
            }
            for component in result.components
            if component.binding != "exempt"
        ],
        "proved_tight": [component.name for component in result.components if component.proved_tight],
        "assumptions": list(_assumptions(bundle, result)),
    }
    return Attempt(json.loads(json.dumps(certificate)), [], result)


def read_certificate(path: Path) -> tuple[dict[str, Any], Submission]:
    """The certificate, and its claim, which has no Dafny yet and trusts no project. Raises `InputError`."""
    try:
        stated = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{shown_path(path)}: not a certificate, since it is not valid JSON: {error}") from None
    if not isinstance(stated, dict) or stated.get("kind") != KIND:
        raise InputError(f"{shown_path(path)}: not a certificate of dafny-binding")
    if stated.get("schema") != SCHEMA:
        raise InputError(f"{shown_path(path)}: its schema is {stated.get('schema')!r}, and this release reads {SCHEMA}")
    try:
        return stated, _claim(stated, Path(absolute(path)).parent)
    except (LookupError, TypeError, ValueError) as error:
        why = f"it lacks {error}" if isinstance(error, KeyError) else error.args[0]
        raise InputError(f"{shown_path(path)}: a damaged certificate: {why}") from None


def changed_inputs(stated: Mapping[str, Any], claim: Submission) -> list[str]:
    """The files are gathered afresh, so that a new include, sibling or setting shows too."""
    try:
        inputs = json.loads(json.dumps(_inputs(_pack(claim))))
    except InputError as error:
        return [str(error)]
    if _is_from_first_release(stated):
        # It did not read compiled libraries, so it says nothing of them.
        inputs["files"] = [file for file in inputs["files"] if file["role"] != "library"]
    before, now = ({(file["role"], file["path"]): file["sha256"] for file in i["files"]} for i in (stated, inputs))
    found = [
        f"{path} ({role}) {_change(before.get((role, path)), now.get((role, path)))}"
        for role, path in {**before, **now}
        if before.get((role, path)) != now.get((role, path))
    ]
    if stated["configuration"] != inputs["configuration"]:
        found.append("the configuration has changed")
    return found


def changed_tools(stated: Mapping[str, Any], claim: Submission) -> list[str]:
    """Dafny and its solver are compared only if the claim has them."""
    tools = tool_versions(claim.options)
    names = tools if claim.options.toolchain else ["dafny-binding"]
    return [f"{n} was {stated['tools'].get(n)}, and is {tools[n]}" for n in names if stated["tools"].get(n) != tools[n]]


def compare(stated: Mapping[str, Any], claim: Submission) -> CertificateCheck:
    """Measures again, and says what fails or differs from the certificate. Raises `InputError` if it cannot tell."""
    attempt, notes = _checked(claim), []
    if attempt.certificate is None and _is_from_first_release(stated) and attempt.result.binding == "bound":
        notes, attempt = [f"{_AS_WRITTEN} {' '.join(attempt.failures)}"], _checked(claim, as_written=True)
    if attempt.certificate is None:
        return CertificateCheck(attempt.failures)
    found, said = (_without_wording(certificate) for certificate in (attempt.certificate, stated))
    if _is_from_first_release(stated):
        found, said = _in_first_terms(found, said), _in_first_terms(said, said)
        notes += [assumption.message for assumption in attempt.result.assumptions]
    faults = [f"its {key} differ from what is found now" for key in _RESULTS if found[key] != said[key]]
    unproved = [name for name in stated.get("proved_tight", []) if name not in attempt.certificate["proved_tight"]]
    faults += [f"Dafny does not prove now that `{name}` has one answer" for name in unproved]
    return CertificateCheck(faults, notes)


def _checked(claim: Submission, *, as_written: bool = False) -> Attempt:
    attempt = certify(claim, as_written=as_written)
    if attempt.result.transient:
        raise InputError(f"the certificate could not be checked: {attempt.result.error}")
    return attempt


def _is_from_first_release(stated: Mapping[str, Any]) -> bool:
    """Release 0.1.0 knew no entries."""
    return "entries" not in stated


def _in_first_terms(certificate: Mapping[str, Any], said: Mapping[str, Any]) -> dict[str, Any]:
    """What a certificate of release 0.1.0 claims, and a later measurement has to bear out.

    That release judged all components, and listed an assumption once for each that rests on it. Later ones also decide
    contracts that it left `unknown`. So a verdict on C is held only to be no worse than it `said`.
    """
    surfaces, claimed = certificate["surfaces"], said["surfaces"].get("behaviour")
    is_borne_out = surfaces.get("behaviour") in (claimed, "tight") or claimed == "unknown"
    kept = ("name", "binding", "references", "verifier")
    codes = {code for code, _ in certificate["assumptions"]}
    said_codes = {code for code, _ in said["assumptions"]}
    return {
        "surfaces": (surfaces.get("verifier"), surfaces.get("binding"), is_borne_out),
        "entries": None,
        "components": [[component.get(key) for key in kept] for component in certificate["components"]],
        "assumptions": (codes - said_codes) & {"skipped-proof", "ignored-option", "spec", "no-spec"},
    }


def _pack(claim: Submission) -> Bundle:
    return Packer(with_tests=not claim.options.static, raw_answers=False, toolchain=claim.options.toolchain).pack(
        claim.sample
    )


def _inputs(bundle: Bundle) -> dict[str, Any]:
    if bundle.tests_error:
        raise InputError(bundle.tests_error)
    project = bundle.project and json.loads(json.dumps(bundle.project.options, default=str))
    config = bundle.config
    settings = {"trusted": config.trusted, "seed": config.seed, "budget": config.budget, "project": project}
    # The standard library is part of Dafny, whose version is among the tools.
    texts = [(role, text) for role, text in bundle.texts() if role != "standard-library"]
    return {
        "files": [{"role": role, "path": bundle.name(text.path), "sha256": text.sha256()} for role, text in texts],
        "configuration": {**settings, "dafny": config.dafny} if config.dafny else settings,
    }


def _assumptions(bundle: Bundle, result: Measurement) -> Iterator[dict[str, str | None]]:
    def assumption(code: str, message: str, component: str | None = None) -> dict[str, str | None]:
        return {"code": code, "component": component, "message": message}

    yield assumption("tools", "Dafny, its solver and dafny-binding are sound.")
    if bundle.spec:
        yield assumption("spec", "The spec says what is wanted.")
    else:
        yield assumption("no-spec", "There is no paired spec: the program's own functions say what is wanted.")
    if result.behaviour in ("not-run", "unknown"):
        yield assumption("no-behaviour", "Surface C gave no verdict, so a contract may accept wrong answers.")
    else:
        yield assumption("sampled-behaviour", "Surface C tried some inputs and outputs. That is testing, not proof.")
    yield from (assumption("skipped-proof", found.message, found.declaration) for found in result.assumptions)
    for found in result.diagnostics:
        if found.code == "loose-ensures":
            yield assumption(found.code, found.message, found.component)
    yield from (assumption("ignored-option", note) for note in result.notes)


def _claim(stated: Mapping[str, Any], folder: Path) -> Submission:
    shapes = {"tools": dict, "configuration": dict, "surfaces": dict, "components": list, "assumptions": list}
    if wrong := [key for key, shape in shapes.items() if not isinstance(stated[key], shape)]:
        raise TypeError(f"`{wrong[0]}` has the wrong shape")
    if not all(isinstance(file[key], str) for file in stated["files"] for key in ("role", "path", "sha256")):
        raise TypeError("`files` has the wrong shape")
    if not all(isinstance(item, dict) for item in stated["components"]):
        raise TypeError("`components` has the wrong shape")
    if not isinstance(stated.get("entry", ""), str):
        raise TypeError("`entry` has the wrong shape")
    for key in ("entries", "proved_tight"):
        if not isinstance(names := stated.get(key, []), list) or not all(isinstance(name, str) for name in names):
            raise TypeError(f"`{key}` has the wrong shape")
    _without_wording(stated)
    paths = {file["role"]: folder / file["path"] for file in stated["files"]}
    sample = Sample(solution=paths["solution"], spec=paths.get("spec"), tests=paths.get("tests"), folder=str(folder))
    policy, stored = Policy(**stated["policy"]), stated["options"]
    if not policy.verify or not isinstance(stored["seed"], int | None):
        raise ValueError("its policy or its seed is not one that `certify` writes")
    options = Options(seed=stored["seed"], budget=stored["budget"], time_limit=stored["time_limit"])
    return Submission(sample, policy, evolve(options, static=policy.behaviour is None), stated.get("entry"))


def _change(before: str | None, now: str | None) -> str:
    return "is new" if before is None else "is no longer used" if now is None else "has changed"


def _without_wording(certificate: Mapping[str, Any]) -> dict[str, Any]:
    """A later release may word the same assumption differently."""
    return {**certificate, "assumptions": [(found["code"], found["component"]) for found in certificate["assumptions"]]}
