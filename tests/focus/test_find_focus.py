import csv
import json

import pytest

from rhema.domain.answer import Answer
from rhema.errors import Failure, InputError
from rhema.focus.find import find_foci, find_focus


@pytest.mark.parametrize(
    ("question", "answer", "focus"),
    [
        ("Where does Mia live?", "Mia lives in Oslo.", ["in Oslo"]),
        ("Who lives in Oslo?", "Mia lives in Oslo.", ["Mia"]),
        ("Is a whale a fish or a mammal?", "A whale is a mammal.", ["a mammal"]),
        ("Wann fährt der Bus ab?", "Der Bus fährt um acht Uhr ab.", ["um acht Uhr"]),
        ("Warum bleibt Ole zu Hause?", "Ole bleibt zu Hause, weil er Fieber hat.", ["weil er Fieber hat"]),
        ("Where does Mia live?", "I don't know.", []),
        ("Warum bleibt Ole zu Hause?", "keine Ahnung", []),
        ("Where does Mia live?", " \n", []),
        ("Where does Mia live?", "?!", []),
    ],
)
@pytest.mark.model
def test_focus_follows_the_question(question, answer, focus):
    assert [span.text for span in find_focus(question=question, answer=answer).focus] == focus


@pytest.mark.model
def test_offsets_count_code_points_of_the_text_as_given():
    answer = "  😀 Mia\u00a0lives\r\nin Zu\u0308rich."
    (span,) = find_focus(question="Where does Mia live?", answer=answer).focus
    assert answer[span.start : span.end] == span.text == "in Zu\u0308rich"


@pytest.mark.model
def test_a_long_answer_is_read_to_the_end():
    answer = "I have to think about this for a moment. " * 70 + "Mia lives in Oslo."
    assert "Oslo" in find_focus(question="Where does Mia live?", answer=answer).focus[-1].text


@pytest.mark.model
def test_an_item_past_the_limit_costs_only_itself():
    items = [
        Answer("Who?", "a " * 20_000, id="long"),
        Failure("bad", "unread"),
        Answer("Who won?", "Ida won."),
    ]
    first, second, third = find_foci(items)
    assert (first.id, second, third.focus[0].text) == ("long", items[1], "Ida")
    with pytest.raises(InputError, match="limit"):
        find_focus(question="Who?", answer=items[0].answer)


@pytest.mark.model
def test_the_command_takes_one_answer(run):
    arguments = ("focus", "--question", "Who won?", "--answer", "Ida won.\x1b[2J")
    shown = run(*arguments).stdout
    assert "[Ida] won." in shown
    assert "\x1b" not in shown
    record = json.loads(run(*arguments, "--format", "json").stdout)
    assert record["focus"][0] == {"start": 0, "end": 3, "text": "Ida"}
    assert run("focus", "--question", "Who won?").returncode == 2


@pytest.mark.model
def test_a_corrected_table_can_be_evaluated(run, tmp_path):
    table, found = tmp_path / "class.csv", tmp_path / "focus.csv"
    table.write_text("student,question,answer\nann,Who won?,Ida won.\nben,Who won?,I think Tom won it.\n")
    assert run("focus", table, "-o", found).returncode == 0
    rows = csv.DictReader(found.read_text(encoding="utf-8-sig").splitlines())
    assert [(row["student"], row["focus"]) for row in rows] == [("ann", "Ida"), ("ben", "Tom")]

    scores = json.loads(run("evaluate", "focus", found, "--format", "json").stdout)["scores"]
    assert scores["model"]["macro_f1"] == 1
    assert scores["givenness"]["accuracy"] == pytest.approx(4 / 7)
    assert "Word macro-F1" in run("evaluate", "focus", found).stdout
