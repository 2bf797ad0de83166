from pathlib import Path

import pytest

from settled import SettledError
from settled.studies.resolved import resolve

CLEAN = "label,strike,volatility\nlow,90.5,0.125\nhigh é,110,0.2\n"


def points(content):
    Path("points.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return resolve({"model": "asian_option", "points": "points.csv"}).points


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("strike,volatility", " Strike ,VOLATILITY"),
        CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("\n", ",,\n"),
        "Options, by strike,\nMarch\n\n" + CLEAN,
        'label,strike,volatility\n"low","90,5","0,125"\n"high é","1,1E+02","0,2"',
    ],
)
def test_a_spreadsheets_file_gives_the_clean_files_points(variant):
    assert points(variant) == points(CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            'strike\n"1,250"\n',
            "line 2: strike: in `1,250` the mark could be a decimal mark or a thousands",
        ),
        ("strike;rate\n1.250;0,05\n", "in `1.250` the mark could be"),
        (
            "strike,rate\n90,5,0,05\n",
            "line 2: `0` stands in a column without a name. With decimal commas",
        ),
        ("strike,rate\n90\n", "line 2: the row has 1 cell,"),
        ("strike,rate\n90,\n91,0.1\n", "line 2: `rate` has no value"),
        ("strike,volatilty\n1,2\n", "Did you mean `volatility`?"),
        ("strike,Strike\n1,2\n", "`strike` appears twice"),
        ("strike,rate\n90,5%\n", "line 2: rate: `5%` is not a number"),
        ("90,0.2\n", "no header row"),
        ("strike\n", "no rows"),
        (CLEAN + "Total,200.5,0.325", "line 4: this looks like a spreadsheet's total"),
        (CLEAN.encode("latin-1"), "not UTF-8"),
    ],
)
def test_what_cannot_be_read_for_sure_is_refused(content, message):
    with pytest.raises(SettledError) as refusal:
        points(content)
    assert message in str(refusal.value)
