import io
import json
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from rhema.cli.app import app
from rhema.errors import InputError
from rhema.formats.scheme_toml import SchemeKeyEntry, parse_scheme_key, write_scheme_key
from rhema.grading.schemes.parser import parse_mark_scheme

CORPUS_PATH = Path(__file__).parents[3] / "data/schemes/schemes.jsonl"


def format_key(question, reference, points):
    stream = io.BytesIO()
    write_scheme_key([SchemeKeyEntry(question, (reference,), points)], stream)
    return stream.getvalue().decode()


def test_key_round_trips_every_example():
    for example in map(json.loads, CORPUS_PATH.read_text("utf-8").splitlines()):
        question, points = example["question"], example["points"]
        [entry] = parse_scheme_key(format_key(question, example["text"], points))
        expected, actual = (
            replace(parse_mark_scheme(text, question=question, max_points=points), is_plain=False)
            for text in (example["text"], *entry.references)
        )
        assert actual == expected


def test_added_criterion_needs_only_a_text():
    text = format_key("Force?", "mass (1)", 1) + '\n[[question.scheme.group.criterion]]\ntext = "12 N"\n'
    criterion = parse_mark_scheme(parse_scheme_key(text)[0].references[0]).criteria[1]
    assert (criterion.kind, criterion.minimum, criterion.unit) == ("number", 12, "N")


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("format = 1", "format = 2", "schemes.key_version"),
        ("format = 1", "format =", "schemes.key_syntax"),
        ("ignored_texts", "ignore", "schemes.key_unknown_field"),
        ("minimum = 12", 'minimum = "low"', "schemes.key_invalid_field"),
        ('text = "12 N"', 'text = "15 N"', "schemes.key_text_disagrees"),
        ("max_points = 1", "max_points = 0", "schemes.key_unreachable_points"),
    ],
)
def test_invalid_key_is_refused(old, new, code):
    with pytest.raises(InputError) as raised:
        parse_scheme_key(format_key("Force?", "12 N", 1).replace(old, new))
    assert raised.value.parameters.get("cause", raised.value.message).code == code


def test_command_shows_unparsed_text_and_writes_key(tmp_path):
    key, output = tmp_path / "key.csv", tmp_path / "scheme.toml"
    key.write_text(
        "question,reference,points\nName two.,heat (1); light (1). Deduct one mark for slang.,\nWho?,Ada,1\n"
    )
    result = CliRunner().invoke(app, ["scheme", str(key), "-o", str(output)])
    assert result.exit_code == 0
    assert "NOT UNDERSTOOD: Deduct one mark for slang." in result.stdout
    first, second = parse_scheme_key(output.read_text("utf-8"))
    assert (first.points, second.references) == (2, ("Ada",))
