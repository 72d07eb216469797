"""What holds for grading and focus with either engine."""

import pytest

import rhema
from rhema.answer_model.selection import detect_question_language
from rhema.encoder.model_directory import SHIPPED_MODELS_DIRECTORY

pytestmark = pytest.mark.model

ANSWER_FIELDS = {"question": "Why does ice float?", "answer": "It is cold."}
REFERENCE = "It is less dense than water."


@pytest.mark.parametrize(
    ("engine", "grader", "finder"),
    [("neural", "answers-en", "answers-en"), ("classic", "comic", "focus-classic")],
)
def test_a_model_folder_may_be_named_by_a_string(engine, grader, finder):
    asked = ANSWER_FIELDS | {"engine": engine}
    graded = rhema.grade(**asked, reference=REFERENCE, model=str(SHIPPED_MODELS_DIRECTORY / grader))
    assert graded == rhema.grade(**asked, reference=REFERENCE)
    assert rhema.find_focus(**asked, model=str(SHIPPED_MODELS_DIRECTORY / finder)) == rhema.find_focus(
        **asked
    )


@pytest.mark.parametrize("engine", ["neural", "classic"])
def test_another_language_is_refused_by_the_call(engine):
    with pytest.raises(rhema.InputError, match="must be 'en' or 'de', not 'fr'"):
        rhema.grade(**ANSWER_FIELDS, reference=REFERENCE, engine=engine, language="fr")
    with pytest.raises(rhema.InputError, match="must be 'en' or 'de', not 'fr'"):
        rhema.find_foci([], engine=engine, language="fr")


@pytest.mark.parametrize("engine", ["neural", "classic"])
def test_no_field_of_our_json_comes_back_as_a_teachers_column(run, tmp_path, engine):
    table, lines = tmp_path / "class.csv", tmp_path / "grades.jsonl"
    table.write_text(
        f"question,answer,reference\n{ANSWER_FIELDS['question']},{ANSWER_FIELDS['answer']},{REFERENCE}\n"
    )
    assert run("grade", table, "--engine", engine, "-o", lines).returncode == 0
    first, again = (run("grade", each, "--engine", engine, "--format", "csv") for each in (table, lines))
    assert ANSWER_FIELDS["answer"] in first.stdout
    assert again.stdout == first.stdout


@pytest.mark.parametrize(
    ("reference", "language"),
    [("Der Hund ist klein.", "de"), ("Er wohnt im Wald.", "de"), ("Plants die in the den.", "en")],
)
def test_a_short_german_reference_to_an_english_question_gets_the_german_model(reference, language):
    assert detect_question_language(rhema.Answer("Translate this, if you can.", "", (reference,))) == language
