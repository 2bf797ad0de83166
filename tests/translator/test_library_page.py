"""The library's page lists all that a model can call, and nothing else."""

import inspect
import re
from functools import cache

from settled.frontends.python.translator.library.catalogue import AS_METHODS, ENTRIES
from settled.frontends.python.translator.meaning import complexes
from support import TESTS
from support.library.comparing import PUBLIC

PAGE = (TESTS.parent / "docs" / "reference" / "python-library.md").read_text()
SECTIONS = dict(section.split("\n", 1) for section in PAGE.split("\n## ")[1:])
# By the prefix in a section's heading, or by the first cell of a row of methods.
HOMES = {
    "math.": "math",
    "np.": "numpy",
    "rng.": "Generator",
    "np.random.": "RandomState",
    "random.": "Random",
    "special.": "scipy.special",
    "stats.": "scipy.stats",
    "optimize.": "scipy.optimize",
    "distance.": "scipy.spatial.distance",
    "signal.": "scipy.signal",
    "ndimage.": "scipy.ndimage",
    "An rv_discrete": "rv_discrete",
    "A number": "number",
    "A list": "list",
    "A deque": "list",
    "A set": "set",
    "A dict": "dict",
    "A frozen distribution": "frozen",
    "A test's result": "result",
    "A tally": "tally",
    "An array": "ndarray",
    "An array, as the NumPy function": "numpy",
}


def code_in(text):
    return text.split("`")[1::2]


def rows_of(section):
    """Each as a dict, by its table's headers."""
    for table in re.findall(r"(?:^\|.*\n)+", section, re.MULTILINE):
        headers, _, *rows = (
            [x.strip() for x in row.split("|")[1:-1]] for row in table.splitlines()
        )
        yield from (dict(zip(headers, row, strict=True)) for row in rows)


def calls_in(cell):
    """Names, each with the arguments that are shown."""
    calls = re.findall(r"\.?([\w.]+)(?:\(([^)]*)\))?", " ".join(code_in(cell)))
    return [(name, re.findall(r"\w+", arguments)) for name, arguments in calls]


@cache
def listed():
    """By full name: the arguments that are shown, and the words of code that say more of them."""
    found = {}
    for heading, section in SECTIONS.items():
        prose = re.sub(r"(?m)^\|.*", "", section)
        for row in rows_of(section):
            homes = [HOMES[key] for key in (*code_in(heading), row.get("of")) if key]
            if laws := row.get("distributions"):
                homes = [f"scipy.stats.{law}" for law, _ in calls_in(laws)]
                found |= dict.fromkeys(homes, ([], []))  # a call freezes it
            words = re.findall(r"\w+", " ".join(code_in(row.get("limits", "") + prose)))
            for name, shown in calls_in(row.get("functions") or row.get("methods", "")):
                for home in homes or [None if re.match(r"(?!dict\.)\w+\.", name) else "builtins"]:
                    found[f"{home}.{name}" if home else name] = shown, words
    return found


def parameters_of(name):
    """Without the builder."""
    return list(inspect.signature(ENTRIES[name]).parameters.values())[1:]


def test_the_page_and_the_library_have_the_same_functions():
    assert sorted(listed()) == sorted(PUBLIC)


def test_an_array_has_the_functions_as_methods_that_the_page_says():
    (row,) = (row for row in rows_of(SECTIONS["Methods"]) if HOMES[row["of"]] == "numpy")
    assert [name for name, _ in calls_in(row["methods"])] == AS_METHODS.split()


def test_complex_numbers_go_to_the_functions_that_the_page_says():
    names = re.search(r"NumPy's `([^`]*)`", SECTIONS["Complex numbers"])[1].split()
    assert {*names, "abs", "len"} == {*complexes.OF_ONE, *complexes.LINEAR.split()}


def test_each_argument_that_is_shown_is_taken():
    def taken(name):
        return [each.name for each in parameters_of(name)]

    shown = [(name, each) for name in PUBLIC for each in listed()[name][0]]
    assert len(shown) > 200
    assert not [(name, each) for name, each in shown if each not in taken(name)]


def test_each_optional_argument_is_shown():
    hidden = [
        (name, each.name)
        for name in PUBLIC
        if not name.startswith(("Generator.", "RandomState."))  # these have NumPy's parameters
        for each in parameters_of(name)
        if each.default is not each.empty and each.kind is not each.POSITIONAL_ONLY
        if each.name not in (*listed()[name][0], *listed()[name][1])
    ]
    assert not hidden
