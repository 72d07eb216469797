import json
from dataclasses import replace

import pytest
from essay_markup import build_parts

from rhema.argument.evaluation import evaluate as evaluate_essays
from rhema.argument.reading import update_graph
from rhema.domain.essay import Component, Feedback, Relation
from rhema.formats.graphs.brat_writer import write_brat
from rhema.formats.graphs.conll_writer import write_conll
from rhema.formats.graphs.labelled_essay import create_labelled_essay
from rhema.formats.io.jsonl import write_records
from rhema.report.terminal.essay_evaluation import format_essay_evaluation

TEXT = (
    "Our town should plant more trees. It has few of them.\n\n"
    "Trees keep the streets cool. Their leaves shade the tar.\n\n"
    "They also bring the birds back. That is all there is to say.\n\n"
    "So the town should start planting. It can begin this year."
)
THESIS, AGAIN = "Our town should plant more trees", "the town should start planting"
COOL, SHADE, BIRDS = (
    "Trees keep the streets cool",
    "Their leaves shade the tar",
    "They also bring the birds back",
)


def build_essay(id, theses=(THESIS, AGAIN), claims=(COOL, BIRDS), premises=(SHADE,)):
    text = f"Essay {id}\n\n{TEXT}"
    components = [
        Component(words, kind, text.index(words), text.index(words) + len(words), words, stance="support")
        for kind, spans in (("major_claim", theses), ("claim", claims), ("premise", premises))
        for words in spans
    ]
    return create_labelled_essay(
        id, text, components, [Relation(words, COOL, "support") for words in premises], "en"
    )


@pytest.fixture
def gold(tmp_path):
    write_brat([build_essay("a"), build_essay("b")], tmp_path / "gold")
    return tmp_path / "gold"


@pytest.fixture
def evaluate(run, gold, tmp_path):
    def call(essays, *options, writer=write_records, name="theirs.jsonl"):
        with (tmp_path / name).open("wb") as stream:
            writer(essays, stream)
        return run("evaluate", "essay", gold, "--predictions", tmp_path / name, *options)

    return call


def get_counts(report):
    overall = report["scores"][0]["components"]["overall"]
    return overall["tp"], overall["fp"], overall["fn"]


def test_conll_predictions_against_brat_gold(evaluate):
    def tokenised(essays, stream):
        write_conll(essays, stream, level="paragraph", absolute=True)

    result = evaluate(
        [build_essay("b", premises=()), build_essay("a")], "--format", "json", writer=tokenised, name="x.dat"
    )
    report = json.loads(result.stdout)
    assert (result.returncode, get_counts(report)) == (0, (9, 0, 1))
    assert len(report["scores"]) == 6
    # Without its premise, one claim is wrongly called unsupported.
    assert report["feedback"]["unsupported_claim"] == {"right": 2, "total": 3, "share": 2 / 3}


def test_feedback_in_json_is_scored_as_it_was_given(evaluate):
    points = [Feedback("unsupported_claim", (id,), "") for id in ("c4", "c2")] + [
        Feedback("no_thesis", (), "")
    ]
    report = json.loads(
        evaluate([replace(build_essay("a"), feedback=points), build_essay("b")], "--format", "json").stdout
    )
    assert {kind: (s["right"], s["total"]) for kind, s in report["feedback"].items()} == {
        "no_thesis": (0, 1),
        "unsupported_claim": (1, 2),
    }


@pytest.mark.parametrize(
    ("theses", "claims", "right"),
    [([AGAIN], [], 2), ([BIRDS, AGAIN], [], 1), ([], [THESIS], 2), ([], [THESIS, COOL], 1), ([], [], 1)],
)
def test_thesis_on_top(evaluate, theses, claims, right):
    report = json.loads(
        evaluate([build_essay("a"), build_essay("b", theses, claims, ())], "--format", "json").stdout
    )
    assert report["thesis"] == {"right": right, "total": 2, "share": right / 2}


def test_a_missing_prediction_counts_against_the_system(evaluate):
    result = evaluate([build_essay("a")], "--format", "json")
    assert (result.returncode, get_counts(json.loads(result.stdout))) == (1, (5, 0, 5))
    assert result.stderr == "b: no prediction has its text; scored as an empty graph\n"


def test_a_split_is_picked_by_ids(evaluate, tmp_path):
    (tmp_path / "ids").write_text("a.txt\n\n")
    result = evaluate([build_essay("a")], "--ids", tmp_path / "ids", "--scorer", "morio")
    lines = result.stdout.splitlines()
    assert (result.returncode, lines[0]) == (0, "Morio et al. 2022, exact spans")
    assert lines[2].split() == ["components", "100.0", "100.0", "100.0", "5", "0", "0"]
    assert "|metric:morio|model:theirs.jsonl@" in lines[-1] and "|data:gold@" in lines[-1]
    (tmp_path / "ids").write_text("a\nz\n")
    assert "not in the data, such as 'z'" in evaluate([build_essay("a")], "--ids", tmp_path / "ids").stderr


def test_wrong_calls(evaluate, gold):
    before = (gold / "a.txt").read_bytes()
    for result, cause in [
        (evaluate([build_essay("z")]), "no prediction has the text of a gold essay"),
        (evaluate([build_essay("a")], "-o", gold / "a.txt"), "is an input"),
        (evaluate([build_essay("a")], "--model", gold), "not both"),
    ]:
        assert result.returncode == 2 and cause in result.stderr
    assert (gold / "a.txt").read_bytes() == before


@pytest.mark.model
def test_the_model_scores_as_its_saved_output_does(run, gold, tmp_path):
    run("essay", gold / "a.txt", gold / "b.txt", "-o", tmp_path / "ours.jsonl")
    run("evaluate", "essay", gold, "-o", tmp_path / "report.json")
    direct = json.loads((tmp_path / "report.json").read_text())
    saved = json.loads(
        run("evaluate", "essay", gold, "--predictions", tmp_path / "ours.jsonl", "--format", "json").stdout
    )
    assert "|model:essay-en@" in direct.pop("signature")
    assert "|model:ours.jsonl@" in saved.pop("signature")
    assert direct == saved
    assert sum(get_counts(direct)[::2]) == 10


def test_parts_and_feedback_against_gold_parts():
    template = (
        "[position Buses should be free.]",
        "[claim They clean the air.] [evidence Cars stay at home. We counted them. It took a week.]",
        "[{} Drivers must be paid.] [evidence They work all day. They get up early. They are few.]",
    )
    gold = build_parts(*(paragraph.format("claim") for paragraph in template))
    predicted = update_graph(build_parts(*(paragraph.format("counterclaim") for paragraph in template)))
    result = evaluate_essays([gold], [predicted], model="m", data="d", derive_feedback=True)
    assert result.scores == ()
    assert {name: c.f1 for name, c in result.parts.types.items() if c.f1 is not None} == pytest.approx(
        {"position": 1, "claim": 2 / 3, "counterclaim": 0, "evidence": 1}
    )
    assert (result.parts.supporting_claims.fn, result.parts.counterclaim_essays.fp) == (1, 1)
    assert result.feedback["unanswered_counter_argument"].share == 0
    assert result.feedback_recall["no_counter_argument"].share == 0
    assert result.feedback["no_conclusion"].share == result.feedback_recall["no_conclusion"].share == 1
    assert "macro-F1 66.7" in " ".join(format_essay_evaluation(result).split())
