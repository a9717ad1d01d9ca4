"""A record that these very files passed a policy, with what that rests on.

It is not signed, so it is no proof of who made it. `differences` therefore measures everything again.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, frozen

from dafny_binding.assessment.bundle import Bundle, Packer
from dafny_binding.assessment.jobs import measure_in
from dafny_binding.assessment.measurement import Job, Measurement, recorded_options, tool_versions
from dafny_binding.assessment.policy import Policy, failures
from dafny_binding.assessment.samples import Sample
from dafny_binding.engine.options import Options
from dafny_binding.errors import InputError
from dafny_binding.sources.decoding import read_text
from dafny_binding.sources.paths import absolute, shown_path
from dafny_binding.workers.pool import Pool

SCHEMA = 1
KIND = "dafny-binding certificate"

_ASSUMED = ("skipped-proof", "broken-spec", "loose-ensures")
_RESULTS = ("surfaces", "components", "assumptions")


@frozen
class Submission:
    """What is to be certified. The sample's `folder` is the certificate's, from which its paths start."""

    sample: Sample
    policy: Policy
    options: Options


@frozen
class Attempt:
    """There is a `certificate` only if there are no `failures`."""

    certificate: dict[str, Any] | None
    failures: list[str]
    result: Measurement


def certify(claim: Submission) -> Attempt:
    """Raises `InputError` if a file cannot be read."""
    if claim.options.toolchain is None or not claim.policy.verify:
        raise ValueError("a certificate needs a run of Dafny")
    bundle = _pack(claim)
    with closing(Pool(1)) as pool:
        result = measure_in(pool, Job(bundle, claim.options))
    if failed := failures(claim.policy, result):
        return Attempt(None, failed, result)
    certificate = {
        "schema": SCHEMA,
        "kind": KIND,
        **_inputs(bundle),
        "tools": tool_versions(claim.options),
        "options": recorded_options(claim.options),
        "policy": asdict(claim.policy),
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
    before, now = ({(file["role"], file["path"]): file["sha256"] for file in i["files"]} for i in (stated, inputs))
    found = [
        f"{path} ({role}) {_change(before.get((role, path)), now.get((role, path)))}"
        for role, path in {**before, **now}
        if before.get((role, path)) != now.get((role, path))
    ]
    return found + ["the configuration has changed"] * (stated["configuration"] != inputs["configuration"])


def changed_tools(stated: Mapping[str, Any], claim: Submission) -> list[str]:
    """Dafny and its solver are compared only if the claim has them."""
    tools = tool_versions(claim.options)
    names = tools if claim.options.toolchain else ["dafny-binding"]
    return [f"{n} was {stated['tools'].get(n)}, and is {tools[n]}" for n in names if stated["tools"].get(n) != tools[n]]


def differences(stated: Mapping[str, Any], claim: Submission) -> list[str]:
    """Measures again, and says what fails or differs from the certificate. Raises `InputError` if it cannot tell."""
    attempt = certify(claim)
    if attempt.result.transient:
        raise InputError(f"the certificate could not be checked: {attempt.result.error}")
    if attempt.certificate is None:
        return attempt.failures
    found, said = (_without_wording(certificate) for certificate in (attempt.certificate, stated))
    return [f"its {key} differ from what is found now" for key in _RESULTS if found[key] != said[key]]


def _pack(claim: Submission) -> Bundle:
    return Packer(with_tests=not claim.options.static, raw_answers=False).pack(claim.sample)


def _inputs(bundle: Bundle) -> dict[str, Any]:
    if bundle.tests_error:
        raise InputError(bundle.tests_error)
    project = bundle.project and json.loads(json.dumps(bundle.project.options, default=str))
    config = bundle.config
    return {
        "files": [{"role": role, "path": bundle.name(t.path), "sha256": t.sha256()} for role, t in bundle.texts()],
        "configuration": {"trusted": config.trusted, "seed": config.seed, "budget": config.budget, "project": project},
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
    for found in result.diagnostics:
        if found.code in _ASSUMED:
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
    _without_wording(stated)
    paths = {file["role"]: folder / file["path"] for file in stated["files"]}
    sample = Sample(solution=paths["solution"], spec=paths.get("spec"), tests=paths.get("tests"), folder=str(folder))
    policy, stored = Policy(**stated["policy"]), stated["options"]
    if not policy.verify or not isinstance(stored["seed"], int | None):
        raise ValueError("its policy or its seed is not one that `certify` writes")
    options = Options(seed=stored["seed"], budget=stored["budget"], time_limit=stored["time_limit"])
    return Submission(sample, policy, evolve(options, static=policy.behaviour is None))


def _change(before: str | None, now: str | None) -> str:
    return "is new" if before is None else "is no longer used" if now is None else "has changed"


def _without_wording(certificate: Mapping[str, Any]) -> dict[str, Any]:
    """A later release may word the same assumption differently."""
    return {**certificate, "assumptions": [(found["code"], found["component"]) for found in certificate["assumptions"]]}
