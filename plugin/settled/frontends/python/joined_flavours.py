"""One model.hpp for a Python model whose variants may each need their own translation."""

from collections.abc import Iterator


def _wrappers(count: int, team: bool) -> Iterator[str]:
    if not team:
        yield from (f"using flavour{number}::sample;" for number in range(count))
        return
    members = " ".join(f"flavour{number}::Workspace of{number};" for number in range(count))
    yield f"union Workspace {{ {members} }};"
    for number in range(count):
        yield (
            f"SETTLED_INLINE void sample(const flavour{number}::Lifted& p, Workspace& w, Team& s) "
            f"{{ flavour{number}::sample(p, w.of{number}, s); }}"
        )


def joined_code(codes: list[str], team: bool) -> str:
    """`codes` has the point's own translation, and then each variant's."""
    distinct, runs = list(dict.fromkeys(codes)), range(len(codes))
    calls = " && ".join(f"work({run}, p.of{run})" for run in reversed(runs))
    lines = [
        *(f"namespace flavour{number} {{\n{code}}}" for number, code in enumerate(distinct)),
        *_wrappers(len(distinct), team),
        "struct Lifted {",
        *(f"    flavour{distinct.index(codes[run])}::Lifted of{run};" for run in runs),
        "    SETTLED_INLINE Lifted(const settled::Given& given)",
        f"        : {', '.join(f'of{run}(given.of[{run}])' for run in runs)} {{}}",
        "};",
        "template <class Work> SETTLED_INLINE void each_variant(const Lifted& p, Work&& work) {",
        f"    (void)({calls});",
        "}",
    ]
    return "\n".join(lines) + "\n"
