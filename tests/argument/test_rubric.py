"""Rubrics as teachers paste and save them, their passages, and handbacks."""

import random
from dataclasses import replace

import docx
import pytest
import xlsxwriter

from rhema import Failure, InputError, parse_essay
from rhema.argument.handback import create_handback, format_handback_lines
from rhema.argument.rubric import apply_rubric, assess_essay
from rhema.argument.rubric.outline import format_rubric
from rhema.domain.rubric import Comment, attach_assessment
from rhema.formats.rubrics import load_ready_rubric, parse_rubric, read_rubric
from rhema.text.spans import Span

GRID = [
    ["Kriterium", "Sehr gut (3 P.)", "Solide (1,5 P.)", "Fehlt (0 P.)"],
    ["Belege", "3 Beispiele; alle erläutert", "Ein Beispiel,\nknapp", "Keine"],
    ["Sprache", "Flüssig", "Verständlich", "Unklar"],
]
TEXT = (
    "Roller coasters should be taught in physics.\n\nThey show a law at work. The cart trades height for "
    "speed. Energy is conserved on every hill.\n\nThey are also fun. Everyone likes them."
)


def get_points(rubric):
    return {criterion.name: [level.points for level in criterion.levels] for criterion in rubric.criteria}


RUBRICS = [
    ("Criteria\t4\t3\t2\t1\nThesis\ta\tb\tc\td", {"Thesis": [1, 2, 3, 4]}),
    ("Essay rubric\n\tExcellent (4)\tPoor (1)\nThesis\tClear\tNone\nTotal\t\t", {"Thesis": [1, 4]}),
    ("Criterion\tBeginning\tDeveloping\tExemplary\nThesis\tNone\tSome\tAll", {"Thesis": [1, 2, 3]}),
    ("Criterion\t2 - Good\t1 - Fair\tWeight\nThesis\tClear\tVague\tx2", {"Thesis": [2, 4]}),
    ("Criterion\tWeight\tLevel 2\tLevel 1\nThesis\t30%\tClear\tVague", {"Thesis": [15, 30]}),
    ("Criterion\t2\t1\tScore\nThesis (10 points)\tClear\tVague\t", {"Thesis": [5, 10]}),
    ("Criterion\t2\t1\t0\nThesis\t\t\t\nStyle\t\t\t", {"Thesis": [0, 1, 2], "Style": [0, 1, 2]}),
    ("Criterion\t2\t1\nWriting\t\t\nStyle\t3 verbs vary\t2 verbs vary", {"Style": [1, 2]}),
    (
        "Thesis\t5 pts Full marks\t0 pts No marks\nStyle\tGood (2)\tPoor (1)",
        {"Thesis": [0, 5], "Style": [1, 2]},
    ),
    (
        "Criterion\tPoints\tDescription\nThesis\t2\tClear\n\t0\tNone\nStyle\t1\tNeat",
        {"Thesis": [0, 2], "Style": [0, 1]},
    ),
    ("Inhalt\t20\nSprache\t2", {"Inhalt": [0, 20], "Sprache": [0, 1, 2]}),
    ("| Criterion | 2 | 1 |\n|---|---|---|\n| **Thesis** | Clear | Vague |", {"Thesis": [1, 2]}),
    (
        "My rubric\nThesis\n2 (Good): Clear\n0 - None\n1.\tStyle /2\nTotal: 4",
        {"Thesis": [0, 2], "Style": [0, 1, 2]},
    ),
    ("Analysis\n9-12 marks: Perceptive\n1-8: Simple", {"Analysis": [8, 12]}),
    (
        "• States that energy is conserved\n• Names 2 forces",
        {"States that energy is conserved": [0, 1], "Names 2 forces": [0, 1]},
    ),
]


@pytest.mark.parametrize(("text", "expected"), RUBRICS)
def test_pasted_rubric_is_parsed_and_survives_editing(text, expected):
    rubric = parse_rubric(text)
    assert get_points(rubric) == expected
    assert parse_rubric(format_rubric(rubric, "de")) == rubric


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("", "no_criteria"),
        ("Criterion\tRed\tBlue\nThesis\tone\ttwo", "points_missing"),
        ("Thesis (2)\nStyle", "points_missing"),
        ("2: Clear", "unnamed_criterion"),
        ("Thesis\n2: Clear\n2: Vague", "repeated_points"),
        ("Thesis (1)\nthesis (2)", "repeated_name"),
        ("Thesis (0)", "invalid_points"),
        ("Criterion\t2\t1\tWeight\nThesis\tone\ttwo\thigh", "invalid_weight"),
        ("x" * 3000, "text_too_long"),
        ("x\n" * 60_000, "too_large"),
    ],
    ids=lambda value: value[:20],
)
def test_unclear_rubric_is_refused(text, code):
    with pytest.raises(InputError) as error:
        parse_rubric(text)
    assert error.value.code == f"rubric.{code}"


def test_mutated_rubrics_give_valid_levels_or_input_error():
    rng, parsed_count = random.Random(1), 0
    for _ in range(1500):
        characters = list(rng.choice(RUBRICS)[0])
        for _ in range(rng.randint(1, 4)):
            characters[rng.randrange(len(characters))] = rng.choice(
                ["", "\t", "\n", "0", "(", '"', "|", "\r"]
            )
        try:
            rubric = parse_rubric("".join(characters))
        except InputError:
            continue
        parsed_count += 1
        assert all(points == sorted(set(points)) and points[-1] > 0 for points in get_points(rubric).values())
    assert parsed_count > 300


def test_same_rubric_from_csv_workbook_and_word(tmp_path):
    rows = "".join(";".join(f'"{cell}"' for cell in row) + "\r\n" for row in GRID)
    (tmp_path / "rubric.csv").write_bytes(rows.encode("cp1252"))
    document = docx.Document()
    table = document.add_table(len(GRID), len(GRID[0]))
    with xlsxwriter.Workbook(tmp_path / "rubric.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for row_index, row in enumerate(GRID):
            sheet.write_row(row_index + 2, 1, row)
            for cell, text in zip(table.rows[row_index].cells, row, strict=True):
                cell.text = text
    document.save(tmp_path / "rubric.docx")
    (rubric,) = {read_rubric(path) for path in tmp_path.glob("rubric.*")}
    assert get_points(rubric) == {"Belege": [0, 1.5, 3], "Sprache": [0, 1.5, 3]}
    assert (rubric.criteria[1].levels[2].name, rubric.criteria[1].levels[2].descriptor) == (
        "Sehr gut",
        "Flüssig",
    )


@pytest.mark.parametrize("language", ["en", "de"])
def test_ready_rubric_points_at_parts(language):
    assert [
        criterion.part_types for criterion in read_rubric("argumentative", language=language).criteria
    ] == [
        ("position",),
        ("claim",),
        ("evidence",),
        ("counterclaim", "rebuttal"),
        ("lead", "position", "conclusion"),
        (),
    ]


def test_criteria_get_their_passages(fake_engine):
    rubric = parse_rubric(
        "Thesis\nStates that energy is conserved\nMentions friction\nVoice [claim]\nSpelling"
    )
    failure = Failure("b", "unreadable")
    essay, same_failure = apply_rubric([parse_essay(TEXT), failure], rubric)
    assert [[passage.text for passage in criterion.passages] for criterion in essay.assessment.criteria] == [
        ["Roller coasters should be taught in physics."],
        ["Energy is conserved on every hill."],
        [],
        ["They show a law at work.", "They are also fun."],
        [],
    ]
    assert same_failure == failure and essay.assessment.total is None


def test_handback_has_marks_comments_and_selected_feedback(fake_engine):
    essay, rubric = parse_essay(TEXT), load_ready_rubric("en")
    assert assess_essay(essay, rubric, {"1": 3}, {}).total is None
    assessment = assess_essay(essay, rubric, dict.fromkeys("123456", 2) | {"1": 2.5}, {})
    comments = (Comment("1", "Which law?", Span(0, 6, "Roller")),)
    lines = format_handback_lines(attach_assessment(essay, replace(assessment, grade="B", comments=comments)))
    assert lines[0] == "Position: 2.5 / 3" and lines[6] == "Total: 12.5 / 18 (Grade B)"
    assert lines[-1] == "On “Roller”: Which law?"
    handback = create_handback(replace(essay, strengths=essay.strengths[:1] * 4))
    assert len(handback.strengths) == 2 and create_handback(handback) == handback
