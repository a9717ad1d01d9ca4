"""What all the samples of a run have in common."""

from pathlib import Path
from typing import Literal

from attrs import frozen

from dafny_binding.assessment.policy import Policy
from dafny_binding.audit.backends import Runner
from dafny_binding.engine.options import Options
from dafny_binding.generate.models.allowance import Allowance
from dafny_binding.generate.prompting import Prompts
from dafny_binding.generate.translation import Target

Pipeline = Literal["vcg", "baseline"]


@frozen(kw_only=True)
class Workbench:
    """Where and how programs are judged. `dafny` is the setting by which a worker finds the `options`' Dafny.

    There is no `build_folder` on a cluster, whose machines may not see it.
    """

    runner: Runner
    policy: Policy
    options: Options
    dafny: str | None
    target: Target
    build_folder: Path | None


@frozen(kw_only=True)
class RunSettings:
    pipeline: Pipeline
    rounds: int
    prompts: Prompts
    allowance: Allowance
    bench: Workbench
