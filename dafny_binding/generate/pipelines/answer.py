"""What a pipeline comes to."""

from typing import Literal

from attrs import field, frozen

from dafny_binding.verdicts import Verdict


@frozen(kw_only=True)
class PipelineAnswer:
    """The last program, if one was written, with its spec and Dafny's verdict. Without a `failure`, it was accepted."""

    program: str | None = field(default=None, repr=False)
    spec: str | None = field(default=None, repr=False)
    verifier: Verdict = "not-run"
    failure: Literal["no-plan", "no-spec", "not-proved"] | None = None
    reason: str | None = None
