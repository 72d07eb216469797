import pytest
from essay_markup import build_graph, build_parts

from rhema.argument.feedback import MIN_CONFIDENCES, add_feedback, is_doubtful, select_handback_feedback
from rhema.argument.reading import update_graph
from rhema.argument.scores import PartCandidate, Scores
from rhema.domain.essay import Feedback
from rhema.i18n import load_messages

DETAILS = (
    "They take cars off the road, and each full bus replaces forty of them, as our council counted on the "
    "bridge over the river during two whole weeks of last spring."
)
LEAD, POSITION = (
    "[lead Our town has buses. Few ride them. They cost a lot.] ",
    "[position Buses should be free.]",
)
INTRODUCTION = LEAD + POSITION
BODY = f"[claim Free buses clean the air.] [evidence {DETAILS}]"
OBJECTION = "[counterclaim Some say it costs too much.] [evidence Drivers must be paid.]"
ANSWERED = OBJECTION + " [rebuttal But selling tickets costs as much as it earns.]"
CONCLUSION = "[conclusion That is why buses should be free. Everyone would gain.]"
QUOTING = f'[claim It is fair.] [evidence {DETAILS} The mayor says "fares are a tax on the poor" (Ode 4).'
LIST = " [claim They clean the air,] and [claim they protect cyclists.]"


def map_parts(*paragraphs, language="en", scores=None):
    return add_feedback(update_graph(build_parts(*paragraphs, language=language)), scores)


@pytest.mark.parametrize(
    ("paragraphs", "kind", "quotation"),
    [
        ((INTRODUCTION, BODY, ANSWERED, CONCLUSION), "next_step", "Free buses clean the air"),
        ((INTRODUCTION, BODY, ANSWERED, CONCLUSION, "Thank you."), "next_step", "Free buses"),
        ((INTRODUCTION, OBJECTION + " Still, " + BODY, CONCLUSION), "next_step", "Buses should"),
        ((LEAD, OBJECTION, BODY, POSITION), "next_step", "Free buses"),
        (
            (INTRODUCTION, QUOTING + " So we owe it to them.]", ANSWERED, CONCLUSION),
            "next_step",
            "It is fair",
        ),
        ((BODY, ANSWERED), "no_thesis", "Free buses clean the air"),
        (("[evidence The author lists fares. The article then ends.]",), "summary_only", "The author lists"),
        ((INTRODUCTION,), "no_claims", "Buses should be free"),
        ((INTRODUCTION, f"[evidence {DETAILS}]", ANSWERED, CONCLUSION), "no_claims", "Buses should be free"),
        ((INTRODUCTION, "[claim It is fair.]", ANSWERED, CONCLUSION), "unsupported_claim", "It is fair"),
        ((INTRODUCTION, BODY, OBJECTION, CONCLUSION), "unanswered_counter_argument", "it costs too much"),
        ((INTRODUCTION, BODY, ANSWERED), "no_conclusion", "as much as it earns"),
        ((INTRODUCTION, BODY, CONCLUSION), "no_counter_argument", "Buses should be free"),
        ((INTRODUCTION, QUOTING + "]", ANSWERED, CONCLUSION), "unexplained_evidence", "fares are a tax"),
        ((INTRODUCTION, BODY, ANSWERED, "[conclusion That is all.]"), "conclusion_without_thesis", "Buses"),
        ((POSITION, BODY, ANSWERED, CONCLUSION), "no_lead", "Buses should be free"),
        ((" ".join([INTRODUCTION, *[BODY] * 5, ANSWERED, CONCLUSION]),), "no_paragraphs", "Free buses"),
        (
            (INTRODUCTION, "[claim It is fair.] [evidence All pay.]", ANSWERED, CONCLUSION),
            "thin_evidence",
            "fair",
        ),
    ],
)
def test_each_kind_quotes_the_essay(paragraphs, kind, quotation):
    (point,) = map_parts(*paragraphs).feedback
    assert point.kind == kind
    assert quotation in point.message


def test_announced_point_that_the_body_lacks():
    point = map_parts(INTRODUCTION + LIST, BODY, CONCLUSION).feedback[0]
    assert (point.kind, "they protect cyclists" in point.message) == ("undeveloped_point", True)
    paraphrased = f"[claim Riding a bike gets safer.] [evidence {DETAILS}]"
    kinds = [point.kind for point in map_parts(INTRODUCTION + LIST, BODY, paraphrased, CONCLUSION).feedback]
    assert kinds == ["no_counter_argument"]


def test_graph_without_parts_gets_parts_and_feedback():
    essay = add_feedback(
        build_graph(
            "Our town has buses. Few ride them. They cost a lot. So [M buses should be free].",
            "[C It is fair].",
            "Some say [A it costs too much]. [P Drivers must be paid]. But [R selling tickets costs more].",
            "All in all, [M fares should go]. [C Everyone would gain].",
        )
    )
    expected = ["lead", "position", "claim", "counterclaim", "evidence", "rebuttal", "conclusion"]
    assert [part.type for part in essay.parts] == expected
    assert [(point.kind, point.components) for point in essay.feedback] == [("unsupported_claim", ("c2",))]


def test_strengths_are_ordered_and_quote_the_essay():
    strengths = map_parts(INTRODUCTION, BODY, ANSWERED, CONCLUSION).strengths
    kinds = ["answered_counter_argument", "supported_claim", "clear_position", "conclusion", "lead"]
    assert [point.kind for point in strengths] == kinds
    assert "Some say it costs too much" in strengths[0].message


def test_message_is_in_the_language_of_the_essay():
    (point,) = map_parts(INTRODUCTION, "[claim Es ist fair.]", ANSWERED, CONCLUSION, language="de").feedback
    assert point.message.startswith("Du behauptest „Es ist fair“")


@pytest.mark.parametrize(
    ("probability", "expected"),
    [
        (0.05, [("no_counter_argument", False)]),
        (0.31, [("no_counter_argument", True), ("next_step", False)]),
        (0.8, [("next_step", False)]),
    ],
)
def test_doubtful_point_is_a_question_and_an_unlikely_one_is_withheld(probability, expected):
    scores = Scores([], [], [PartCandidate("counterclaim", 80, 100, probability)])
    feedback = map_parts(INTRODUCTION, BODY, CONCLUSION, scores=scores).feedback
    assert [(point.kind, is_doubtful(point)) for point in feedback] == expected
    assert all(("?" in point.message) == is_doubtful(point) for point in feedback)


def test_handback_has_three_sure_points_of_different_kinds():
    confidences = [("a", 0.5), ("b", 0.9), ("b", 0.8), ("c", 1), ("d", 1), ("e", 1)]
    points = [Feedback(kind, (), "", confidence) for kind, confidence in confidences]
    assert select_handback_feedback(points) == (points[1], points[3], points[4])
    assert select_handback_feedback(points[:1]) == (points[0],)


def test_each_kind_has_a_title_and_each_doubtable_kind_a_question():
    keys = load_messages("feedback").keys()
    assert {f"title_{kind}" for kind in MIN_CONFIDENCES} <= keys
    assert {f"{kind}_question" for kind in MIN_CONFIDENCES.keys() - {"no_paragraphs", "next_step"}} <= keys


def test_empty_text_gets_no_feedback():
    assert map_parts("").feedback == ()
