"""Two texts have one identity only if a compiler cannot tell them apart."""

import re
import shutil
import subprocess

import pytest

from settled.frontends.cpp.tokens import tokens_of
from support import ROOT


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("int a=1;", "int  a = 1 ; // one\n\n"),
        ("a/**/b", "a b"),
        ("f(a,\n  b)", 'f(a, /* it\'s\n"here" */ b)'),
        ("#define N 1 + \\\n 2\n", "  #  define N 1+2 // three"),
        ("x = 1'000; // it's", "x = 1'000;"),
        ("a // b \\\n c", "a"),
    ],
)
def test_comments_and_layout_do_not_count(one, other):
    assert tokens_of(one) == tokens_of(other) is not None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a + ++b", "a++ + b"),
        ("a - -b", "a--b"),
        ("int a", "inta"),
        ('"a b"', '"a  b"'),
        ('"a // b"', '"a // c"'),
        ('R"x(a)" // b)x"', 'R"x(a)" // c)x"'),
        ("'\"' /* \" */ + 1", "'\"' /* \" */ + 2"),
        ("#define F(x) x", "#define F (x) x"),
        ("#define A 1\n+ 2", "#define A 1 + 2"),
        ("a // b\n c", "a // b \\\n c"),
        ("0xe+1", "0xe + 1"),
    ],
)
def test_what_changes_the_meaning_counts(one, other):
    assert None not in (tokens_of(one), tokens_of(other))
    assert tokens_of(one) != tokens_of(other)


@pytest.mark.parametrize("text", ["int a = __LINE__;", "#define S(x) #x", "a // b \\ \n c"])
def test_a_program_that_can_see_its_layout_keeps_it(text):
    assert tokens_of(text) is None


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("clang++"), reason="needs clang++")
def test_the_tokens_are_clangs():
    compared = 0
    for path in [*ROOT.glob("kernels/**/*.hpp"), *ROOT.glob("tests/models/**/*.hpp")]:
        if (tokens := tokens_of(path.read_text())) is None:
            continue
        command = ["clang++", "-std=c++17", "-fsyntax-only", "-Xclang", "-dump-raw-tokens", path]
        dump = subprocess.run(command, capture_output=True, text=True).stderr
        theirs = re.findall(r"^(\w+) '(.*?)'\t.*?Loc=<.*?>$", dump, re.MULTILINE | re.DOTALL)
        expected = [text for kind, text in theirs if kind != "comment" and text.strip()]
        assert [token.strip() for token in tokens if token != "\n"] == expected, path
        compared += 1
    assert compared > 40
