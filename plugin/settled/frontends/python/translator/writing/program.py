"""A whole model.hpp, for the forms sample, split, team and chain."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..form import (
    Block,
    Draw,
    Jump,
    Label,
    Storage,
    Var,
    Yield,
    each_of,
    local_storages,
    storages,
    variables,
    walk,
)
from ..passes.exponents import tame_condition
from ..passes.splitting import Split
from ..passes.suspension import kept_across_yields
from ..primitives import laws
from .statements import TYPES, Writer, indented, literal, type_of

_SURROUNDINGS = (
    "[[maybe_unused]] constexpr int element = -1;",
    "[[maybe_unused]] const Sample& whole = s;",
)


def _braced(opening: str, lines: Iterable[str], closing: str = "}") -> Iterator[str]:
    yield f"{opening} {{"
    yield from indented(lines)
    yield closing


def _declared(writer: Writer, things: Iterable[Var | Storage], start: str = "") -> Iterator[str]:
    for thing in things:
        if isinstance(thing, Var):
            yield f"{type_of(thing)} {writer.name(thing)}{start};"
        else:
            yield f"{TYPES[thing.type.dtype]} {writer.name(thing)}[{max(thing.capacity, 1)}];"


def _as_words(writer: Writer, members: list[Var]) -> Iterator[str]:
    """A bool in a struct costs a GPU an instruction at each use, and keeps a CPU from vectors."""
    for var in members:
        yield f"{'int' if var.type.is_bool else type_of(var)} {writer.name(var)};"


def _function(
    writer: Writer, opening: str, block: Block, first: Iterable[str] = (), last: Iterable[str] = ()
) -> Iterator[str]:
    """Everything is declared first, as a jump may not pass a declaration."""
    used: list[Var | Storage] = [*variables(block), *local_storages(block)]
    own = [thing for thing in used if thing not in writer.homes]
    arena = ["[[maybe_unused]] py::Arena arena(s);"] * writer.has_arena
    lines = (
        *_SURROUNDINGS,
        *arena,
        *_declared(writer, own, "{}"),
        *first,
        *writer.lines(block),
        *last,
    )
    return _braced(f"SETTLED_INLINE {opening}", lines)


def _clearing(writer: Writer) -> list[str]:
    return ["arena.clear();"] * writer.has_arena


def _lifted(writer: Writer, lifted: Block, body: Block) -> Iterator[str]:
    outside = [storage for storage in storages([*lifted, *body]) if not storage.is_local]
    for table in outside:
        if table.content is not None:
            items = ", ".join(literal(x, table.type.dtype) for x in table.content.tolist() or [0])
            declared = f"{TYPES[table.type.dtype]} {writer.name(table)}[]"
            yield f"SETTLED_CONSTANTS {declared} = {{{items}}};"
    arrays = {array: writer.field_name(array.parameter) for array in outside if array.parameter}
    used = variables(body)
    members = [var for var in variables(lifted) if var in used]
    writer.homes.update(dict.fromkeys(members, ""))
    making = (
        *_declared(writer, (var for var in variables(lifted) if var not in used)),
        *(f"{writer.name(array)} = given.{name}.items;" for array, name in arrays.items()),
        *writer.lines(lifted),
    )
    lines = (
        *_as_words(writer, members),
        *(f"const {TYPES[array.type.dtype]}* {writer.name(array)};" for array in arrays),
        *_braced("SETTLED_INLINE Lifted([[maybe_unused]] const Params& given)", making),
    )
    yield from _braced("struct Lifted", lines, "};")
    writer.homes.update(dict.fromkeys([*members, *arrays], "p."))


def _lanes(fields: list[str]) -> Iterator[str]:
    """The states of many lanes, a field at a time."""
    lines = (
        *(f"py::Lanes<decltype(State::{name}), Count> {name};" for name in fields),
        "SETTLED_INLINE State get(int lane) const {",
        f"    return {{{', '.join(f'{name}.get(lane)' for name in fields)}}};",
        "}",
        *_braced(
            "SETTLED_INLINE void set(int lane, const State& state)",
            (f"{name}.set(lane, state.{name});" for name in fields),
        ),
    )
    return _braced("template <int Count> struct States", lines, "};")


def _parts(writer: Writer, split: Split) -> Iterator[str]:
    early = [*walk(split.start), *walk(split.step)]
    ends = dict.fromkeys(s.label for s in early if isinstance(s, Jump) and s.label not in early)
    arrays = local_storages([*split.start, *split.step, *split.finish])
    yield f"constexpr int steps_between_refills = {split.steps_between_refills};"
    yield f"constexpr bool runs_side_by_side = {str(split.side_by_side).lower()};"
    pairs = (s for s in early if isinstance(s, Draw) and s.target.type.dtype == "float64")
    holds = any(draw.law not in (laws.UNIFORM, laws.EXPONENTIAL) for draw in pairs)
    yield f"constexpr bool holds_normals = {str(holds).lower()};"
    yield f"constexpr int foreseen_normals = {len(split.foreseen)};"
    words = ", ".join(map(str, [*split.foreseen.values(), 0]))
    yield f"constexpr int words_before_normal[] = {{{words}}};"
    yield from _braced("struct State", ("int exit;", *_as_words(writer, split.kept)), "};")
    yield from _lanes(["exit", *map(writer.name, split.kept)])
    yield from _braced(
        "struct Arrays", ("float normals[foreseen_normals + 1];", *_declared(writer, arrays)), "};"
    )
    exits: dict[Label, str] = {
        label: f"{{ state.exit = {number}; return false; }}" for number, label in enumerate(ends)
    }
    homes = writer.homes | dict.fromkeys(arrays, "arrays.") | dict.fromkeys(split.kept, "state.")
    writer = replace(writer, homes=homes)
    going = replace(writer, elsewhere=exits, foreseen=tuple(split.foreseen), leave="return false;")
    given = "(const Lifted& p, State& state, Arrays& arrays, Sample& s)"
    yield from _function(
        going, f"bool start{given}", split.start, _clearing(writer), ["return true;"]
    )
    condition = tame_condition(split.step)
    yield f"constexpr bool has_tame_step = {str(bool(condition)).lower()};"
    is_tame = writer.value(condition) if condition else "false"
    yield f"SETTLED_INLINE bool is_tame([[maybe_unused]] const Lifted& p) {{ return {is_tame}; }}"
    yield "template <int Steps, bool tame, bool Foreseen = false>"
    repeated = ("SETTLED_UNROLLED", "for (int done = 0; done < Steps; ++done) {")
    yield from _function(going, f"bool step{given}", split.step, repeated, ["}", "return true;"])
    jumps = [f"if (state.exit == {n}) goto {writer.name(label)};" for n, label in enumerate(ends)]
    if jumps:
        jumps[-1] = jumps[-1].partition(") ")[2]
    yield from _function(writer, f"void finish{given}", split.finish, first=jumps)


def _workspace(writer: Writer, body: Block, *more: str) -> Iterator[str]:
    shared = [storage for storage in storages(body) if storage.shared]
    watches = (f"py::Watch {writer.name(each)}_watch[{max(each.capacity, 1)}];" for each in shared)
    watching = f"SETTLED_WATCHING(uint32_t loop; {' '.join(watches)})"
    yield from _braced("struct Workspace", (*more, *_declared(writer, shared), watching), "};")
    writer.homes.update(dict.fromkeys(shared, "w."))


def write_chain(writer: Writer, lifted: Block, body: Block) -> str:
    """`advance` goes on from the yield at which it last stopped. The state starts as zeros."""
    lines = ["constexpr bool tame = false;", *_lifted(writer, lifted, body)]
    kept = [var for var in kept_across_yields(body) if var not in writer.homes]
    fields, names = ["int resume;", *_declared(writer, kept)], [*map(writer.name, kept)]
    saving = [f"w.{name} = {name};" for name in ("resume", *names)]
    if writer.in_team:
        given = "(const Lifted& p, Workspace& w, Team& s)"
        lines += [*_workspace(writer, body, *fields), f"SETTLED_INLINE void start{given} {{}}"]
        saving = ["py::save_together([&] {", *indented(saving), "});"]
    else:
        given = "(const Lifted& p, State& w, Sample& s)"
        arrays = local_storages(body)
        lines += _braced("struct State", (*fields, *_declared(writer, arrays)), "};")
        lines.append("SETTLED_INLINE State start(const Lifted&, Sample&) { return {}; }")
        writer.homes.update(dict.fromkeys(arrays, "w."))
    writer = replace(writer, yields=tuple(each_of(Yield, body)))
    resuming = (
        "int resume = w.resume;",
        *(f"{name} = w.{name};" for name in names),
        *(f"if (resume == {n}) goto resume{n};" for n in range(1, len(writer.yields) + 1)),
    )
    last = ["return;", "suspend:", *saving]
    lines += _function(writer, f"void advance{given}", body, first=resuming, last=last)
    return "\n".join([*lines, ""])


def write_model(writer: Writer, lifted: Block, body: Block, split: Split | None) -> str:
    lines = ["constexpr bool tame = false;", *_lifted(writer, lifted, body)]
    lines += _workspace(writer, body) if writer.in_team else ()
    given = "Workspace& w, Team& s" if writer.in_team else "Sample& s"
    lines += _function(writer, f"void sample(const Lifted& p, {given})", body, _clearing(writer))
    return "\n".join([*lines, *(_parts(writer, split) if split else ()), ""])
