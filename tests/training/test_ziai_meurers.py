import random
import re

import numpy as np
import pytest
from typer.testing import CliRunner

from rhema import Answer
from rhema.domain.labelled_answer import CORRECT, NOT_CORRECT
from rhema.training.answers.example import Example
from rhema.training.ziai_meurers.__main__ import app
from rhema.training.ziai_meurers.comic_fit import classes_of
from rhema.training.ziai_meurers.comic_table import ComicTableRow, comic_table, with_neural
from rhema.training.ziai_meurers.figures import mcnemar
from rhema.training.ziai_meurers.folds import folds
from rhema.training.ziai_meurers.syntax_check import PARTS, check_syntax

NAMES = ["Ole", "Mia", "Ida", "Tom", "Eva", "Jan", "Lena", "Paul", "Anna", "Max", "Nina", "Karl"]
THINGS = ["Brot", "Salz"]


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr("rhema.linguistics.cache.get_cache_directory", lambda: tmp_path / "cache")


def write_creg(path, names, times, marked=False):
    """Each question has one right thing, and an answer for each thing and time."""
    focus = "[[{}]]".format if marked else str

    def student(name, thing, time, right):
        text = f"<answerText>{name} kauft {time} {focus(thing)}.</answerText>"
        diagnosis = f'<diagnosis binary="{right}">{text}</diagnosis>'
        return f'<StudentAnswer id="{name}{thing}{time}">{diagnosis * 2}</StudentAnswer>'

    questions = [
        f"<Question><questionString>Was kauft {name}?</questionString><TargetAnswers><TargetAnswer>"
        f"<answerText>{name} kauft {focus(THINGS[n % 2])}.</answerText></TargetAnswer></TargetAnswers>"
        + "".join(student(name, thing, time, thing == THINGS[n % 2]) for thing in THINGS for time in times)
        + "</Question>"
        for n, name in enumerate(names)
    ]
    path.write_text(f"<CAMCorpus>{''.join(questions)}</CAMCorpus>", encoding="utf-8")
    return str(path)


def rows_of(output):
    cells = (line.strip("| ").split(" | ") for line in output.splitlines() if line.startswith("|"))
    return {first: rest for first, *rest in cells}


@pytest.mark.model
def test_the_creg_protocol_keeps_its_sets_apart(tmp_path):
    graded = write_creg(tmp_path / "5k.xml", NAMES, ["heute", "morgen", "oft", "gern"])
    focus = write_creg(tmp_path / "focus.xml", NAMES, ["heute", "morgen"], marked=True)
    answers = write_creg(tmp_path / "answers.xml", NAMES[:10], ["morgen"])
    questions = write_creg(tmp_path / "questions.xml", NAMES[10:], ["heute", "morgen", "oft", "gern"])
    done = CliRunner().invoke(
        app, ["creg", graded, focus, "--tests", answers, questions], catch_exceptions=False
    )
    # Ten questions are left: for focus their "heute" answers and targets, for CoMiC "oft" and "gern".
    assert "on CREG: 30 answers, 110 words" in done.output
    rows = rows_of(done.output)
    assert rows["majority baseline"][:3] == ["0.0", "100.0", "72.7"]
    assert rows["+ constituency (the full model)"][2] == "100.0"
    assert rows["ten folds"][:3] == ["40", "50.0", "100.0"]
    assert rows["unseen answers"][:3] == ["20", "50.0", "100.0"]
    assert rows["unseen questions"][:3] == ["16", "50.0", "100.0"]
    assert rows["marked focus, leaving one out"][0] == "48"

    drawn = rows_of(CliRunner().invoke(app, ["creg", graded, focus], catch_exceptions=False).output)
    assert int(drawn["unseen questions"][0]) % 8 == 0
    assert 0 < int(drawn["ten folds"][0]) < 48


def test_folds_keep_a_group_together_and_are_even():
    groups = random.Random(0).choices(range(100), k=1000)
    dealt = folds(groups)
    assert len(set(zip(groups, dealt, strict=True))) == 100
    assert np.ptp(np.bincount(dealt)) <= np.bincount(groups).max()


def test_mcnemar_counts_only_where_two_systems_differ():
    one = np.array([True] * 6 + [True, False] * 50)
    other = np.array([False] * 6 + [True, False] * 50)
    assert mcnemar(one, other) == mcnemar(other, one) == pytest.approx(2 / 2**6)
    assert mcnemar(one, one) == 1


@pytest.mark.model
def test_the_neural_engine_gets_a_column():
    question, reference = "What do plants give off in light?", ("They give off oxygen.",)
    examples = [
        Example(Answer(question, "Plants release oxygen.", reference), CORRECT),
        Example(Answer(question, "I do not know.", reference), NOT_CORRECT),
    ]
    row = ComicTableRow("two", classes_of(examples), {"CoMiC": np.array([[0, 0, 0, 1.0]] * 2)})
    assert re.search(r"\| 50.0 \| 100.0 \(p = 1.000\) \|", comic_table([with_neural(row, examples)]))


@pytest.mark.model
def test_the_derived_fields_match_the_gold_set(corpora):
    scores = check_syntax(corpora / "focus/topological-fields", PARTS["development"])
    assert min(scores.nearest_field, scores.field_f1, scores.parent) > 0.88
