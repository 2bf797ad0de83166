"""The docs' links lead somewhere, and the reference is complete and in the user's words."""

import inspect
import os
import re
from pathlib import Path

import pytest
import typer

import settled
from settled.cli.main import app
from settled.frontends.python.keys import Keys
from settled.results.tables.schemas import RESERVED
from settled.spec.config.output_settings import OutputSettings
from settled.spec.config.plots import Plots
from settled.spec.config.schema import Config, Execution, Solve, Stop
from settled.spec.declaration.declaration import Declaration
from settled.spec.text.yaml_text import parse_yaml
from support import ROOT
from support.pages import PAGES, USER_PAGES, blocks_of, prose_of, text_of


def links_of(page):
    """Each as a page or a file from the root, and an anchor."""
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page)):
        yield os.path.normpath(Path(page).parent / path) if path else page, anchor


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def section(page, heading):
    """Its text, up to the next heading."""
    return prose_of(f"docs/reference/{page}.md").split(f"# {heading}\n")[1].split("\n#")[0]


def missing(names, text):
    """Those that do not begin a piece of code in the text, as a whole word."""
    return [name for name in names if not re.search(rf"`{re.escape(name)}(?![\w-])", text)]


def test_links_lead_somewhere():
    assert not [
        (page, target, anchor)
        for page in PAGES
        for target, anchor in links_of(page)
        if not (ROOT / target).exists() or (anchor and anchor not in anchors_of(target))
    ]


def test_the_readme_links_every_page():
    assert set(PAGES) - {target for target, _ in links_of("README.md")} == {"README.md"}


def test_user_pages_and_schemas_avoid_the_kernels_terms():
    """As code, they are the key `strand` and NumPy's `tile`."""
    texts = {page: re.sub(r"`[^`]*`", "", prose_of(page)) for page in USER_PAGES}
    for schema in ROOT.glob("workflow/schemas/*.json"):
        texts[schema.name] = " ".join(re.findall(r'"description": "(.*)', schema.read_text()))
    terms = re.compile(r"\b(?:rung|strand|tile|guard|flavour)s?\b", re.IGNORECASE)
    assert not {name: found for name, text in texts.items() if (found := terms.findall(text))}


def test_the_pieces_of_configs_are_valid():
    for page in USER_PAGES:
        for block in blocks_of(page):
            if block.language == "yaml" and not block.file:
                assert Config.parse({"model": "pi"} | parse_yaml(block.code, page), page)


@pytest.mark.parametrize(
    ("page", "heading", "keys"),
    [
        ("config", "Keys", Config),
        ("config", "stop", Stop),
        ("config", "outputs", OutputSettings),
        ("config", "solve", Solve),
        ("config", "execution", Execution),
        ("config", "plots", Plots),
        ("cpp-models", "The declaration", Declaration),
    ],
)
def test_the_reference_has_every_key(page, heading, keys):
    assert not missing(keys.model_json_schema()["properties"], section(page, heading))


def test_the_reference_has_every_key_of_the_decorator():
    keys = Keys.model_fields.keys() - {"form"}  # which the function itself decides
    assert not missing(keys, section("python-models", "The decorator"))


def test_the_reference_has_every_reserved_column():
    listed = re.search(r"`(argmax argmin .*?)`", text_of("docs/reference/tables.md"), re.DOTALL)
    assert set(listed[1].split()) == RESERVED


def call_of(name, function):
    """Its signature, without annotations, `self` or the mark of positional arguments."""
    plain = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return name + str(inspect.Signature(plain)).replace("'", '"').replace(" /,", "")


def test_the_reference_has_every_public_name():
    text = text_of("docs/reference/python-api.md")
    assert not [name for name in settled.__all__ if f"settled.{name}" not in text]
    for name in ("run", "load", "replay"):
        assert call_of(name, getattr(settled, name)) in section("python-api", f"settled.{name}")


def test_the_reference_has_every_member_of_results():
    members = [
        call_of(name, member) if inspect.isfunction(member) else name
        for name, member in inspect.getmembers(settled.Results)
        if not name.startswith("_")
    ]
    of_an_instance = ["digest", "manifest", "folder"]
    assert not missing(members + of_an_instance, section("python-api", "settled.Results"))


def test_the_reference_has_every_command_and_option():
    root = typer.main.get_command(app)
    for_all = section("commands", "The command line")
    assert "--version" in for_all
    for name, command in root.commands.items():
        options = [flag for each in command.params for flag in each.opts if flag.startswith("-")]
        assert not missing(options, for_all + section("commands", f"settled {name}")), name
