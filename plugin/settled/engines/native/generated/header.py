"""Generates declaration.hpp: the structs that model.yaml declares, and visitors of their fields."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from settled.engines.native.generated.contrast_code import contrast_code
from settled.engines.native.generated.counter_code import counter_code
from settled.engines.native.generated.cxx_text import block, constants, lookup
from settled.engines.native.generated.slot_guess import slot_guess
from settled.engines.native.generated.variant_outputs import clearing, own_assignment, setting_aside
from settled.frontends.cpp.cxx_names import cxx_name, enum_names
from settled.spec.declaration.declaration import Declaration
from settled.spec.declaration.mixing import mixing_limits
from settled.spec.declaration.parts import Output, Parameter
from settled.spec.declaration.sampling import Sampling
from settled.spec.declaration.shape import ALWAYS_STAGED_BINS, HistogramSlots, Shape
from settled.spec.declaration.tail_bins import TailTable
from settled.stats.counters import Counters
from settled.stats.moments import LARGEST_OUTPUT

# Beyond this the sum of fourth powers could overflow.

_TYPES = {
    "bool": "bool",
    "int8": "std::int8_t",
    "int16": "std::int16_t",
    "int32": "settled::i32",
    "int64": "settled::i64",
    "uint8": "std::uint8_t",
    "uint16": "std::uint16_t",
    "uint32": "settled::u32",
    "uint64": "settled::u64",
    "float32": "float",
    "float64": "double",
}


def _field(name: str, ctype: str, parameter: Parameter, value: Any) -> str:
    if parameter.rank > 1:
        return f"settled::ShapedArray<{ctype}, {parameter.rank}> {name};"
    if not parameter.static:
        return f"settled::Array<{ctype}> {name};" if parameter.is_array else f"{ctype} {name};"
    if parameter.choices:
        literal = str(parameter.choices.index(value))
    else:
        literal = value.hex() if isinstance(value, float) else f"{int(value) % 2**64}ull"
    return f"static constexpr {ctype} {name} = {ctype}({literal});"


def _fields(declaration: Declaration, static: Mapping[str, Any]) -> Iterable[str]:
    enums = enum_names(declaration)
    for name, parameter in declaration.params.items():
        if not parameter.is_text:
            ctype = enums.get(name) or _TYPES[parameter.item_type]
            if ctype in declaration.params and parameter.choices:  # a field hides the type
                ctype = f"model::{ctype}"
            yield _field(cxx_name(name), ctype, parameter, static.get(name))


def _dimension(shape: Shape, name: str, output: Output) -> str:
    return f"[{shape.length_of(name)}]" if output.shape else ""


def _model_structs(declaration: Declaration, shape: Shape, static: Mapping[str, Any]) -> list[str]:
    outputs = (
        f"{_TYPES[output.type]} {cxx_name(name)}{_dimension(shape, name, output)};"
        for name, output in declaration.outputs.items()
    )
    tallies = (
        f"settled::Tally<{len(t.extents)}, {i}> {cxx_name(t.name)};"
        for i, t in enumerate(shape.tallies)
    )
    enums = (
        block(
            f"enum class {enum}", [", ".join(map(cxx_name, declaration.params[name].choices))], "};"
        )
        for name, enum in enum_names(declaration).items()
    )
    event = (f"{_TYPES[kind]} {cxx_name(name)};" for name, kind in declaration.event.items())
    return [
        *enums,
        block("struct Params", _fields(declaration, static), "};"),
        block("struct Outputs", [*outputs, *own_assignment(declaration, shape)], "};"),
        block("struct Event", event, "};"),
        block("struct Tallies", tallies, "};"),
    ]


def _constants(declaration: Declaration, shape: Shape, sampling: Sampling) -> list[str]:
    layout, limits = sampling.layout, mixing_limits(declaration.chains, len(shape.components))
    ends = (slots.first_bin + slots.histogram.bins + 2 for slots in shape.histograms)
    quick_bins = max((end for end in ends if end <= ALWAYS_STAGED_BINS), default=0)
    eight = any(declaration.outputs[name].type.endswith("64") for name in sampling.wide)
    flags = {
        "lanes_run_freely": declaration.kind.lanes_run_freely,
        "has_chains": declaration.kind.has_chains,
        "on_sobol_points": declaration.sampler == "sobol",
        "has_arrays": declaration.array_outputs,
        "has_event": declaration.event,
        "has_derived": declaration.derived,
        "has_controls": any(each.controls for each in declaration.expressions.values()),
        "sums_in_rounds": sampling.sums_in_rounds,
        "holds_batches": sampling.holds_batches,
        "stream_per_sample": sampling.stream_per_sample,
        "has_counters": shape.counter_bins,
        "has_tails": shape.tail_tables,
        "counts_tails": any(not table.weight for table in shape.tail_tables),
    }
    return [
        *constants("bool", **{name: int(bool(flag)) for name, flag in flags.items()}),
        *constants("int", component_count=shape.counts[0], pair_count=len(shape.pairs)),
        *constants("int", weighted_bin_count=shape.weighted_bin_count),
        *constants("int", variant_count=len(declaration.variants)),
        *constants("int", largest_wide_item=8 if eight else 4, growth_octave=layout.growth_octave),
        *constants("u32", quick_bin_count=quick_bins, replicates=layout.replicates),
        *constants("u64", tile_strands=layout.tile_strands, strand_cap=layout.strand_cap),
        *constants("u64", first_rung=layout.first_rung, max_steps=declaration.steps_of_all_runs),
        *constants("u64", max_updates=declaration.max_updates),
        *constants("double", most_drift=limits.drift, most_memory=limits.memory),
    ]


def _tail_spec(shape: Shape, table: TailTable) -> str:
    bounds = table.output.bounds
    return (
        f"{{{shape.first_component[table.name]}, {table.first_word}, {table.origin.hex()}, "
        f"{table.scale.hex()}, {int(table.whole)}, {int(bool(table.weight))}, "
        f"{bounds[1].hex() if bounds else 'math::infinity<double>()'}}}"
    )


def _lookups(declaration: Declaration, shape: Shape) -> list[str]:
    facts = []
    for name, output in declaration.outputs.items():
        low, high = output.bounds or (0.0, 0.0)
        end = shape.first_component[name] + shape.length_of(name)
        boolean = int(output.type == "bool")
        facts.append(f"if (component < {end}) return {{{boolean}, {(high - low).hex()}}};")
    pairs = [
        f"if (lesser(a, b) == {a} && greater(a, b) == {b}) return {i};"
        for i, (a, b) in enumerate(shape.pairs)
    ]
    scales = ((1 / tally.resolution).hex() for tally in shape.tallies)
    tails = (_tail_spec(shape, table) for table in shape.tail_tables)
    checked = int(declaration.checked and bool(declaration.array_params))
    return [
        block(  # a translated model has checks of its own
            "constexpr bool checks_indices()",
            [f"return !SETTLED_TRANSLATED && (SETTLED_DEBUG || {checked});"],
        ),
        lookup("SETTLED_INLINE double per_resolution", scales),
        block("inline ComponentFacts component_facts(int component)", [*facts, "return {};"]),
        lookup("SETTLED_INLINE TailSpec tail_spec", tails),
        block("inline int pair_of(int a, int b)", [*pairs, "return 0;"]),
    ]


def _spec(shape: Shape, name: str, output: Output) -> str:
    low, high = output.bounds or (-LARGEST_OUTPUT, LARGEST_OUTPUT)
    return f"ComponentSpec{{{shape.first_component[name]}, {low.hex()}, {high.hex()}}}"


def _weighted(name: str, weight: str | None) -> str:
    return f"out.{cxx_name(name)}, {f'out.{cxx_name(weight)}' if weight else 1}"


def _visit_histogram(slots: HistogramSlots) -> str:
    h = slots.histogram
    weighted = "none32" if slots.first_weighted is None else slots.first_weighted
    guess = ", ".join(f"float({number.hex()})" for number in slot_guess(h))
    spec = (
        f"{slots.first_bin}, {weighted}, {h.bins}, {int(h.spacing == 'log')}, "
        f"{h.min.hex()}, {h.max.hex()}, {{{guess}}}"
    )
    return f"visit(HistogramSpec{{{spec}}}, {_weighted(slots.name, h.weight)});"


def _visitor(name: str, arguments: str, lines: Iterable[str]) -> str:
    types = "".join(f"class {each}, " for each in ("Sums", "Out") if f"{each}&" in arguments)
    signature = f"SETTLED_INLINE void {name}({arguments}, Visit&& visit)"
    return block(f"template <{types}class Visit> {signature}", lines)


def _visitors(declaration: Declaration, shape: Shape, wide: tuple[str, ...]) -> list[str]:
    def each_component(*objects: str) -> Iterable[str]:
        for name, output in declaration.outputs.items():
            loop, item, spec = "", "", _spec(shape, name, output)
            if output.shape:
                loop = f"for (int i = 0; i < {shape.length_of(name)}; ++i) "
                how = "if constexpr (Sums::_wide) SETTLED_ROLLED" if wide else "SETTLED_UNROLLED"
                loop, item, spec = f"{how} {loop}", "[i]", f"{spec}.plus(i)"
            fields = "".join(f"{o}.{cxx_name(name)}{item}, " for o in objects)
            yield f"{loop}visit({fields}{spec});"

    def centred(component: int) -> str:
        name = cxx_name(shape.components[component].name)
        return f"sums.{name}.centred(out.{name})"

    cells = [
        f"_Cell<{_TYPES[output.type]}, _Lanes> {cxx_name(name)}"
        + (
            f"[_Wide ? {shape.length_of(name)} : 1];"
            if name in wide
            else f"{_dimension(shape, name, output)};"
        )
        for name, output in declaration.outputs.items()
    ]
    arrays = {name: declaration.outputs[name] for name in wide}
    wide_cells = (
        f"_Cell<{_TYPES[o.type]}, {shape.length_of(n)}> {cxx_name(n)};" for n, o in arrays.items()
    )
    each_array = (
        f"visit(sums.{cxx_name(n)}, &model::Outputs::{cxx_name(n)}, {_spec(shape, n, o)});"
        for n, o in arrays.items()
    )
    out = "const model::Outputs& out"
    pairs = (f"visit({i}, {centred(a)}, {centred(b)});" for i, (a, b) in enumerate(shape.pairs))
    tails = (
        f"visit(tail_spec({i}), {_weighted(t.name, t.weight)});"
        for i, t in enumerate(shape.tail_tables)
    )
    event = (f"visit(event.{cxx_name(name)});" for name in declaration.event)
    cell = "template <class, int> class _Cell"
    return [
        block(
            f"template <{cell}, int _Lanes, bool _Wide> struct PerOutput",
            ["static constexpr bool _wide = _Wide;", *cells],
            "};",
        ),
        block(f"template <{cell}> struct PerWideOutput", wide_cells, "};"),
        _visitor("visit_wide", "Sums& sums", each_array),
        _visitor("visit_sums", "Sums& sums", each_component("sums")),
        _visitor("visit_outputs", "Sums& sums, Out& out", each_component("sums", "out")),
        _visitor("visit_pairs", f"Sums& sums, {out}", pairs),
        _visitor("visit_histograms", out, map(_visit_histogram, shape.histograms)),
        _visitor("visit_tails", out, tails),
        _visitor("visit_event", "const model::Event& event", event),
    ]


def generate_header(
    declaration: Declaration,
    shape: Shape,
    sampling: Sampling,
    static: Mapping[str, Any],
    counters: Sequence[Counters],
) -> str:
    # A system header's macro, such as stdout or unix, must not rewrite a field's name.
    names = [*declaration.params, *declaration.outputs, *declaration.event, *declaration.tallies]
    has_bins = bool(shape.tallies or shape.histograms or shape.tail_tables or counters)
    return "\n".join(
        [
            "#pragma once",
            f"#define SETTLED_HAS_BINS {int(has_bins)}",
            f"#define SETTLED_VARIANTS {int(bool(declaration.variants))}",
            f"#define SETTLED_REPLICATES {int(bool(declaration.replicates))}",
            f"#define SETTLED_CHAINS {int(declaration.kind.has_chains)}",
            *(f"#undef {cxx_name(name)}" for name in dict.fromkeys(names) if name != "defined"),
            "namespace vocabulary::model {",
            *_model_structs(declaration, shape, static),
            "}\nnamespace settled::declared {",
            *_constants(declaration, shape, sampling),
            *_lookups(declaration, shape),
            *_visitors(declaration, shape, sampling.wide),
            *contrast_code(shape),
            setting_aside(declaration, shape),
            clearing(declaration, shape),
            "}",
            *counter_code(counters, shape),
        ]
    )
