"""What Dafny is given: the solution, with the spec's declarations that it lacks and the options that it needs."""

from collections.abc import Iterator
from pathlib import Path

from attrs import evolve

from dafny_binding import verifier
from dafny_binding.engine.analysis import Analysis
from dafny_binding.engine.options import Options
from dafny_binding.semantics.names.modules import imported
from dafny_binding.semantics.symbols import Scope, Symbol, Unit
from dafny_binding.semantics.world import World
from dafny_binding.sources.loader import Loaded, included_path
from dafny_binding.sources.project import PROJECT_NAME
from dafny_binding.syntax import File, Program, parse_source
from dafny_binding.syntax import declarations as d


def request_for(loaded: Loaded, analysis: Analysis, options: Options) -> verifier.Request:
    world = analysis.world
    # Dafny is given a library itself, and not the text that was read from it.
    units = [unit for unit in world.units[1:] if unit.path and not loaded.library_of(unit.path)]
    standard = _standard_units(loaded, units, world)
    others = [unit for unit in units if unit not in standard and not _is_merged(unit)]
    sources = tuple(_source(File(unit.path, unit.source), unit.source.text, None) for unit in others)
    root = _root(loaded, world)
    included = {include.path for source in (root, *sources) for include in source.includes}
    project = _project(loaded, tuple(source for source in sources if source.path not in included))
    needed: dict[str, object] = {}
    if standard or _imports_standard_library(world):
        needed["standard-libraries"] = True
    if _has_version_3_functions(world):
        needed["function-syntax"] = 3
    return verifier.Request(
        root=root,
        files=sources,
        project=project,
        verify_includes=options.verify_includes,
        options={**needed, **loaded.program.options},
        trusted=options.trust_project,
        time_limit=options.time_limit,
    )


def additions(world: World) -> list[tuple[int, str]]:
    """The text to insert into the root, and where, in order. A spec file that can be included whole adds none."""
    found = []
    for unit in filter(_is_merged, world.units):
        extents = dict(_extents(unit))
        for symbol, (start, end) in extents.items():
            if symbol.kind != "include" and not _is_shadowed(symbol):
                offset = _insertion_point(symbol, world)
                if offset is not None:
                    found.append((offset, f"\n{unit.source.text[start:end]}\n"))
    return sorted(found, key=lambda addition: addition[0])


def original_offset(offset: int, inserted: list[tuple[int, str]]) -> int | None:
    """The place in the user's text of one in what Dafny was given, or None if it is in an addition."""
    for start, addition in inserted:
        if offset < start:
            break
        if offset < start + len(addition):
            return None
        offset -= len(addition)
    return offset


def _root(loaded: Loaded, world: World) -> verifier.SourceFile:
    """The solution with its additions, and the place of each declaration in that text."""
    unit, text = world.root, world.root.source.text
    for offset, addition in reversed(additions(world)):
        text = text[:offset] + addition + text[offset:]
    if text != unit.source.text:
        unit = World(Program(File(None, parse_source(text, unit.source)))).root
    names = [
        verifier.DeclarationName(symbol.qualified_name, symbol.offset + symbol.declaration.name_start)
        for declared in unit.symbols.values()
        for symbol in (declared, *declared.constructors)
        if symbol.name and symbol.kind not in ("include", "import", "export")
    ]
    return evolve(_source(loaded.program.root, text, loaded.folder), declarations=tuple(names))


def _project(loaded: Loaded, beside: tuple[verifier.SourceFile, ...]) -> verifier.Project | None:
    """The project, with only compiled files for libraries.

    Any other is among the program's files already. Dafny would see it twice, and would build a project in its folder.
    """
    options = dict(loaded.project.options) if loaded.project else {}
    options.pop("library", None)
    if compiled := [library.path for library in loaded.libraries if not library.is_standard]:
        options["library"] = compiled
    if not (loaded.project or beside or options):
        return None
    return verifier.Project(Path(loaded.project.path if loaded.project else PROJECT_NAME), options, beside)


def _source(file: File, text: str, folder: str | None) -> verifier.SourceFile:
    folder = str(Path(file.path).parent) if file.path else folder
    includes = [
        verifier.IncludeDirective(start, end, Path(path))
        for start, end, written in file.includes()
        if (path := included_path(written, folder))
    ]
    return verifier.SourceFile(Path(file.path) if file.path else None, text, tuple(includes))


def _is_merged(unit: Unit) -> bool:
    return unit.is_fallback and (unit.path is None or any(map(_is_shadowed, unit.symbols.values())))


def _is_shadowed(symbol: Symbol) -> bool:
    namesakes = symbol.parent.links if symbol.kind == "export" else symbol.parent.members.get(symbol.name, ())
    return any(not other.unit.is_fallback and other.name == symbol.name for other in namesakes)


def _extents(unit: Unit) -> Iterator[tuple[Symbol, tuple[int, int]]]:
    """Each declaration's span, which for a module or a type runs to its closing brace."""
    stack: list[tuple[Symbol | None, int]] = []
    for piece, offset in zip(unit.source.pieces, unit.source.offsets, strict=True):
        for start, declaration, opens in piece.items:
            symbol = unit.symbols.get(declaration) if declaration else None
            if opens:
                stack.append((symbol, offset + start))
            elif symbol is not None and not _repeats_field(symbol):
                yield symbol, (offset + start, offset + _last_field(symbol).end)
            elif declaration is None and stack and (opener := stack.pop())[0]:
                yield opener[0], (opener[1], offset + start + 1)


def _repeats_field(symbol: Symbol) -> bool:
    """`var a: int, b: int` is two declarations with one start."""
    return symbol.kind == "var" and _last_field(symbol) is not symbol.declaration


def _last_field(symbol: Symbol) -> d.Declaration:
    if symbol.kind != "var":
        return symbol.declaration
    return [i.declaration for i in symbol.piece.items if i.declaration and i.start == symbol.declaration.start][-1]


def _insertion_point(symbol: Symbol, world: World) -> int | None:
    """None if the declaration comes along with a container that the solution lacks as a whole."""
    home: Scope | None = symbol.parent
    for _ in symbol.declaration.prefix if isinstance(symbol.declaration, d.Module) else ():
        home = home and home.parent
    if home is None or home.parent is None:
        return len(world.root.source.text)
    header = home.header
    if header is None or not header.unit.is_root:
        return None
    opens = any(item.declaration is header.declaration and item.opens for item in header.piece.items)
    return header.offset + header.piece.text.index("{", header.declaration.end) + 1 if opens else None


def _standard_units(loaded: Loaded, units: list[Unit], world: World) -> list[Unit]:
    """The sources of `Std` that give way to Dafny's compiled copy. Those that the program holds or includes do not."""
    own = loaded.project.files if loaded.project else ()
    standard = [unit for unit in units if _is_standard(unit) and unit.path not in own]
    paths = {Path(unit.path) for unit in standard if unit.path}
    users = [File(unit.path, unit.source) for unit in world.units if paths and unit not in standard]
    includes = [include for file in users for include in _source(file, file.source.text, loaded.folder).includes]
    return [] if any(include.path in paths for include in includes) else standard


def _is_standard(unit: Unit) -> bool:
    modules = [symbol for symbol in unit.symbols.values() if symbol.kind == "module"]
    return bool(modules) and all(module.qualified_name.startswith("Std.") for module in modules)


def _imports_standard_library(world: World) -> bool:
    imports = [(s, s.declaration) for s in world.symbols() if isinstance(s.declaration, d.Import)]
    return any(declaration.path[0] == "Std" and imported(symbol) is None for symbol, declaration in imports)


def _has_version_3_functions(world: World) -> bool:
    """`function method` does not parse under Dafny 4's default, unless its module sets the syntax itself."""
    return any(
        "compiled" in symbol.declaration.modifiers
        and not any(
            s.header and s.header.declaration.attribute("options", "@Options") for s in symbol.parent.outwards()
        )
        for symbol in world.symbols()
    )
