"""The crate that is made of Dafny's Rust, and the source of its driver."""

import re
from importlib.resources import files

from dafny_binding.generate.translation.harness import Harness
from dafny_binding.generate.translation.mending import RENAMED
from dafny_binding.generate.translation.python_target import compiled_name
from dafny_binding.generate.translation.results import Obstacle
from dafny_binding.generate.translation.translator import FileContents, require_files
from dafny_binding.generate.translation.wire import Form, WireConstructor
from dafny_binding.semantics.symbols import Symbol

LIBRARY = "src/prog.rs"

# The empty workspace keeps cargo from looking for one in the folders above.
MANIFEST = """\
[package]
name = "prog"
version = "0.1.0"
edition = "2021"

[lib]
path = "{library}"

[dependencies]
dafny_runtime = {{ path = "{runtime}" }}

[workspace]
"""

_REALS = """
// Dafny's Rust uses these for reals, and its runtime lacks them.
pub use num::{BigInt, BigRational};

pub fn as_real(number: DafnyInt) -> BigRational {
    dafny_int_to_bigint(&number).into()
}
"""
_REAL_AS_INT = """
pub fn dafny_rational_to_int(number: impl Borrow<BigRational>) -> DafnyInt {
    bigint_to_dafny_int(&Borrow::<BigRational>::borrow(&number).floor().to_integer())
}
"""
# A string is matched too, so that nothing within one is changed.
_INT_AS_REAL = re.compile(
    r"""'\\?"'|"(?:[^"\\]|\\.)*+"|((?:::std::rc::)?Rc::new\((?:::dafny_runtime::)?BigRational::from_integer\()"""
)
_UNFILLED_ARRAY = re.compile(r"placebos_usize_object(?!.*\(int!\(0\)\)\);).*\n.*construct_object")
_KEYWORDS = """
    as async await break const continue dyn else enum extern false fn for if impl in let loop match mod move mut pub ref
    return static struct trait true type union unsafe use where while Keywords The abstract become box do final macro
    override priv try typeof unsized virtual yield
"""
_PREFIXED = re.compile(r"[sS]elf|[iu](?:8|16|32|64|128)")


def rust_crate(written: FileContents) -> FileContents:
    """What Dafny wrote, with a manifest and the mends for reals. Raises `Obstacle` if it would misbehave."""
    require_files(written, LIBRARY, "runtime/Cargo.toml", "runtime/src/lib.rs")
    code, runtime = written[LIBRARY].decode(), written["runtime/src/lib.rs"].decode()
    if _UNFILLED_ARRAY.search(code):
        raise Obstacle("its Rust leaves an array uninitialised; give each `new` array an initialiser")
    code = _INT_AS_REAL.sub(lambda match: "(::dafny_runtime::as_real(" if match[1] else match[0], code)
    runtime += _REALS if "fn dafny_rational_to_int" in runtime else _REALS + _REAL_AS_INT
    manifest = MANIFEST.format(library=LIBRARY, runtime="runtime")
    return {**written, LIBRARY: code.encode(), "runtime/src/lib.rs": runtime.encode(), "Cargo.toml": manifest.encode()}


def rust_driver(harness: Harness) -> str:
    entry = harness.entry
    names = {port: f"argument{index}" for index, port in enumerate(entry.parameters)}
    function = f"{_module(entry.symbol)}::_default::{_name(entry.symbol.name)}"
    lines = [
        *[f"let {name} = read(question);" for name in names.values()],
        f"let returned = {function}({', '.join(names.values())});",
        "Wire::write(&returned, answer);",
        *[f"Wire::write({names[port]}, answer);" for port in entry.arrays],
    ]
    body = "".join(f"    {line}\n" for line in lines)
    datatypes = {form.datatype: _datatype(form.datatype, form) for form in harness.wire.forms if form.datatype}
    call = f"fn call(question: &mut Question, answer: &mut Answer) {{\n{body}}}\n"
    return "\n".join([(files(__package__) / "driver.rs").read_text("utf-8"), *datatypes.values(), call])


def _datatype(symbol: Symbol, form: Form) -> str:
    parameters = [f"T{index}" for index, _ in enumerate(symbol.declaration.type_parameters)]
    bounds = ", ".join(f"{parameter}: Wire + DafnyTypeEq" for parameter in parameters)
    reads, writes = [], []
    for tag, variant in enumerate(form.variants):
        fields = [f"field{index}" for index, _ in enumerate(variant.fields)]
        reads.append(f"{tag} => {_value(variant, ['read(question)'] * len(fields))},")
        steps = "".join(f"Wire::write({part}, answer); " for part in (f"&{tag}usize", *fields))
        writes.append(f"{_value(variant, fields)} => {{ {steps}}}")
    return (
        f"wire!([{bounds}] {_module(symbol)}::{_name(symbol.name)}<{', '.join(parameters)}>,\n"
        f"    |question| match read::<usize>(question) {{ {' '.join(reads)} _ => unreachable!() }},\n"
        f"    |value, answer| match value {{ {' '.join(writes)} _ => unreachable!() }});\n"
    )


def _value(variant: WireConstructor, contents: list[str]) -> str:
    names = [f"_{field}" if field in ("None", "hash") else _name(field) for field in variant.fields]
    fields = ", ".join(f"{name}: {content}" for name, content in zip(names, contents, strict=True))
    return f"Self::{_name(variant.name)} {{ {fields} }}"


def _module(symbol: Symbol) -> str:
    return "::".join(["prog", *map(_name, (symbol.parent.name or "_module").split("."))])


def _name(name: str) -> str:
    """As Dafny's Rust backend spells it."""
    if name in _KEYWORDS.split():
        return f"r#{name}"
    if _PREFIXED.fullmatch(name) or "'" in name or "?" in name:
        return f"_{compiled_name(name)}"
    return RENAMED.get(name, name)
