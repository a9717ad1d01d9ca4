"""The report as one HTML file that needs no server and loads nothing. Its parts are in `assets/`."""

import re
from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from importlib.resources import files

from dafny_binding.audit.figures import SCHEMA, AuditFigures
from dafny_binding.audit.funnel import Funnel
from dafny_binding.audit.reports import cells, exports, stages, tables, terms
from dafny_binding.audit.reports.listing import PackedListing

_MOST_GROUPS = 200
_MOST_PAIRS = 200
# Each comes after those that it imports, since they are joined into one module.
_SCRIPTS = ("elements", "address", "samples", "filters", "list", "sample", "sorting", "main")
_IMPORT = re.compile(r"^import .*\n", re.MULTILINE)


def page(audit: AuditFigures, listing: PackedListing) -> Iterator[str]:
    import jinja2

    script = _IMPORT.sub("", "\n".join(_asset(f"{name}.js") for name in _SCRIPTS))
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(cells=cells, exports=exports, stages=stages, tables=tables, terms=terms)
    environment.filters["download"] = _download
    return environment.get_template("page.html").generate(
        audit=audit,
        schema=SCHEMA,
        groups=_shown_groups(audit),
        differences=audit.differences[:_MOST_PAIRS],
        drawing=environment.get_template("funnel.svg").render(audit=audit),
        listing=listing,
        style=_asset("page.css"),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def _shown_groups(audit: AuditFigures) -> dict[str, Funnel]:
    """In their own order. Of too many, those that do worst end to end."""
    worst = set(sorted(audit.groups, key=lambda name: audit.groups[name].end_to_end.share or 0)[:_MOST_GROUPS])
    return {name: group for name, group in audit.groups.items() if name in worst}


def _download(text: str, media_type: str) -> str:
    """The address of a file that is in the link itself. Without its mark, Excel reads UTF-8 as the local code page."""
    content = text.encode("utf-8-sig" if media_type == "text/csv" else "utf-8", "replace")
    return f"data:{media_type};base64,{b64encode(content).decode()}"


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")
