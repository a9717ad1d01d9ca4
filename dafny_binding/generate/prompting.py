"""The prompts: Jinja templates, of which a user's folder can replace any."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Literal, get_args

import attrs
from jinja2 import DictLoader, StrictUndefined, TemplateError, TemplateSyntaxError, meta
from jinja2.sandbox import SandboxedEnvironment

from dafny_binding.errors import InputError
from dafny_binding.generate.models.model import ChatMessage
from dafny_binding.generate.tasks import Task
from dafny_binding.sources.decoding import read_text
from dafny_binding.sources.paths import shown_path

Agent = Literal["planner", "spec", "implementation", "prover", "baseline"]

# Benchmarks show two or three, of a line each. The gate is given all of them.
_MOST_EXAMPLES = 10
_LONGEST_EXAMPLE = 2_000


@attrs.frozen(kw_only=True)
class PromptFields:
    """All that a template is given, which docs/generate.md describes. It is text, so it cannot lead to hidden tests."""

    words: str
    entry: str
    declarations: str
    examples: str
    target: str
    plan: str = ""
    component: str = ""
    signature: str = ""
    purpose: str = ""
    frozen: str = ""
    attempt: str = ""
    feedback: str = ""
    unusable: str = ""


def task_fields(task: Task, target: str) -> PromptFields:
    shown = [line for line in task.public_tests.lines if len(line) <= _LONGEST_EXAMPLE][:_MOST_EXAMPLES]
    return PromptFields(
        words=task.words.strip(),
        entry=task.entry,
        declarations=task.declarations.strip(),
        examples="\n".join(shown),
        target=target,
    )


class Prompts:
    """Raises `InputError` for a fault in the folder's files, before any call is paid for."""

    def __init__(self, folder: Path | None = None) -> None:
        shipped = (files(__package__) / "prompts").iterdir()
        own = {file.name: file.read_text("utf-8") for file in shipped if file.name.endswith(".md")}
        self.texts: Mapping[str, str] = own | (_replacements(folder, own) if folder else {})
        self._environment = SandboxedEnvironment(
            loader=DictLoader(self.texts),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        for name in self.texts:
            self._check(name)

    def messages(self, agent: Agent, fields: PromptFields) -> tuple[ChatMessage, ...]:
        """The baseline is the control, and so is taught nothing."""
        request = ChatMessage("user", self._rendered(f"{agent}.md", fields))
        if agent == "baseline":
            return (request,)
        return ChatMessage("system", self._rendered("system.md", fields)), request

    def _check(self, name: str) -> None:
        if name.removesuffix(".md") in get_args(Agent) and not self.texts[name].strip():
            raise InputError(f"the prompt {name} is empty")
        try:
            tree = self._environment.parse(self.texts[name])
            used = meta.find_undeclared_variables(tree)
        except TemplateSyntaxError as error:
            raise InputError(f"the prompt {name}, line {error.lineno}: {error.message}") from None
        known = attrs.fields_dict(PromptFields)
        if unknown := sorted(used - known.keys()):
            raise InputError(f"the prompt {name} uses `{unknown[0]}`; a prompt is given {', '.join(known)}")
        if absent := sorted(set(filter(None, meta.find_referenced_templates(tree))) - self.texts.keys()):
            raise InputError(f"the prompt {name} includes {absent[0]}, which is not a prompt")

    def _rendered(self, name: str, fields: PromptFields) -> str:
        try:
            return self._environment.get_template(name).render(attrs.asdict(fields)).strip()
        except (TemplateError, ArithmeticError, TypeError, RecursionError) as error:
            raise InputError(f"the prompt {name} cannot be filled in: {error}") from None


def _replacements(folder: Path, own: Mapping[str, str]) -> dict[str, str]:
    """A file of another name is most likely misspelt, and would silently change nothing."""
    paths = [path for path in sorted(folder.glob("*.md")) if not path.name.lower().startswith((".", "readme."))]
    names = ", ".join(sorted(own))
    if not paths:
        raise InputError(f"{shown_path(folder)}: not a folder with any of the prompts {names}")
    if stray := [path for path in paths if path.name not in own]:
        raise InputError(f"{shown_path(stray[0])} replaces no prompt; they are {names}")
    return {path.name: read_text(path) for path in paths}
