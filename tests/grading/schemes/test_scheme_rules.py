import pytest

from rhema.grading.schemes.parser import parse_mark_scheme
from rhema.grading.schemes.rules import apply_rules

CHOICE = "Which is a metal? A sulfur  B neon  C zinc  D carbon"
OUTPUT = "What does the loop print? for n in (4, 5, 6): print(n)"
DENSITY, LIGHT = "Ice is less dense than liquid water.", "Light travels faster than sound."


def score_answer(question, reference, answer, points=1):
    """Return the reason for doubt, or "model" if a criterion is undecided, or else the points."""
    scheme = parse_mark_scheme(reference, question=question, max_points=points)
    outcome = apply_rules(scheme, question, answer)
    if outcome.doubt or len(outcome.verdicts) < len(scheme.criteria):
        return outcome.doubt or "model"
    return sum(criterion.points for criterion in scheme.criteria if outcome.verdicts[criterion.id].is_met)


@pytest.mark.parametrize(
    ("question", "reference", "expected_by_answer"),
    [
        (
            CHOICE,
            "C",
            {"c": 1, "(C)": 1, "zinc": 1, "it is a metal: C": 1, "B or C": 0, "C neon": 0, "not C, B": 0},
        ),
        ("Is the sun a star? True or false.", "True", {"Y": 1, "yes": 1, "not true": 0, "false": 0}),
        ("Name the gas.", "ethane", {"Ethane.": 1, "ethene": 0, "not ethane": 0, "": 0, "C2H6": "model"}),
        ("Name it.", "ethanol", {"methanol": 0, "ethannol": 1}),
        ("Which king?", "Henry VIII", {"Henry VII": 0, "henry viii": 1}),
        ("Give the past tense of walk.", "walked", {"walked": 1, "walks": 0}),
        ("Translate: Hunde", "dogs", {"dogs": 1, "dog": "model"}),
        ("Translate: Pferde", "horses", {"horse": "spelling"}),
        ("Give the coordinates.", "(2, 3)", {"(-2, 3)": "model"}),
        ("Solve it.", "x = 3 or x = -3", {"x = ±3": 1, "-3 and 3": 1, "x = 3": "several_values"}),
        ("Name the division.", "mitosis", {"mitosiss": 1, "meiosis": 0, "mitosis or budding": "hedge"}),
        (
            "Name the part.",
            "mitochondria; do not accept ribosome",
            {"mitocondria": 1, "mitochondria and ribosomes": 0},
        ),
        ("Name it.", "carbon", {"carbon monoxide": "model"}),
        ("Name it.", "input/output", {"input": "model"}),
        ("Name it.", "glucagon (1). Correct spelling only.", {"Glucagon": 1, "glucagonn": 0}),
        ("Give the symbol of cobalt.", "Co", {"Co": 1, "CO": 0, "co": "letter_case"}),
        ("Give the genotype.", "Bb", {"Bb": 1, "BB": 0, "bb": 0}),
        ("Hauptstadt?", "Canberra", {"Ich glaube Canberra": 1, "Canberra. Nein, Sydney.": "hedge"}),
        (
            "Name one renewable source of energy.",
            "Solar power.",
            {"Wind power.": "unlisted", "solar power": 1},
        ),
        ("Name a prime number greater than 10.", "11", {"13": "unlisted", "11": 1}),
        ("Nenne ein Edelgas.", "Helium", {"Neon": "unlisted"}),
        (OUTPUT, "4\n5\n6", {"4\n5\n6\n": 1, "4 5 6": "layout", "4\n5": 0}),
        ("Speed?", "75 km/h", {"150/2 = 75 km/h": 1, "75 kph": 1, "75 kilometers an hour": 1, "75 m/s": 0}),
        ("Speed?", "75 km/h", {"75": "unit", "75 km/h. No wait, 300 km/h.": 0, "70 or 75 km/h": 0}),
        ("Speed?", "3e8 m/s", {"300000000 m/s": 1, "3×10⁸ m/s": 1, "300 000 km/s": 1, "3×10⁶ m/s": 0}),
        ("Solve 2x + 10 = 4.", "x = -3", {"x = -6/2 = -3": 1, "2x = -6 so x = -3": 1, "3": 0, "x = ±3": 0}),
        ("Wann siedet Wasser?", "Bei 100 °C.", {"100 Grad": 1, "212 °F": 1, "100 K": 0}),
        ("Berechne die Länge.", "2,5 m", {"2.5 m": 1, "250 cm": 1, "2 1/2 m": 1, "25 m": 0}),
        ("Measure it.", "4.5 cm ± 0.2", {"4.7 cm": 1, "4.8 cm": 0}),
        ("Give g to 2 significant figures.", "9.8", {"9.8": 1, "9.81": "precision"}),
        ("Simplify 18/24.", "3/4", {"¾": 1, "9/12": 0, "0.75": 0}),
        ("In which year?", "1918", {"11/11/1918": 1, "1917 or 1918": 0}),
        (
            "Why?",
            LIGHT,
            {LIGHT: 1, "Light travels faster than sound, and sound travels faster than light.": "hedge"},
        ),
        ("Why?", LIGHT, {"Light is faster, or thunder happens later, or our ears are slow.": "hedge"}),
        ("Why?", DENSITY, {"Ice is less dense than liquid water, so it sinks.": "model"}),
        ("Why does ice float?", DENSITY, {"It is less dense, so it sinks.": "hedge"}),
        ("Which force?", "friction", {"fiction": "spelling", "fraction": "spelling", "frictoin": 1}),
        ("Which element?", "sulfur", {"sulphur": 1}),
        ("Complète.", "allée", {"allée": 1, "allé": "spelling", "allee": "spelling"}),
        ("Which vitamin?", "vitamin C", {"vitamin D": 0}),
        ("Put these in order.", "cell, tissue, organ", {"organ, tissue, cell": 0}),
        ("Name the tissue.", "xylem ; A xylem vessels ; R phloem", {"xylem": 1, "xylem and phloem": 0}),
        (CHOICE, "C", {"not A or B so C": 1}),
        ("Work out 15% of 240.", "36", {"36%": "unit"}),
        ("State the probability.", "3/8 oe", {"3 out of 8": 1, "0.375": 1}),
        ("What is the time signature?", "6/8", {"6/8": 1, "3/4": "model"}),
        ("Write 4500 in standard form.", "4.5 × 10^3", {"4500": 0, "45 x 10^2": 0, "4.5x10^3": 1}),
        ("Round 3.456 to 1 decimal place.", "3.5", {"3.50": "precision"}),
        ("Find the magnification.", "400", {"x400": 1, "×400": 1, "400x": 1, "10 x 40 = x400": 1, "x40": 0}),
        ("How much change?", "£3.50", {"350p": 1}),
        ("Expand 2(x + 3).", "2x + 6", {"2x+6=8x": "model"}),
        (CHOICE, "C", {"all except C": "hedge", "anything but zinc": "hedge", "C is wrong": "hedge"}),
        ("Welche Stadt? a) Berlin b) Köln c) Ulm", "b", {"a und b": 0, "a oder b": 0, "b ist richtig": 1}),
        (
            "Bats are birds.",
            "False",
            {"It is true that bats are not birds": "hedge", "False, that is a myth": 1},
        ),
        ("Name the organ.", "pancreas", {"the organ next to the pancreas": "model", "in the pancreas": 1}),
        ("Which king?", "Henry VII", {"Henry VII's brother": "model"}),
        ("In which year?", "1945", {"before 1945": "hedge", "nach 1945": "hedge", "in 1945": 1}),
        ("What does print(14 / 2) output?", "7.0", {"7": "precision", "7.0": 1}),
        ("Which gas?", "Accept carbon dioxide or CO2 but not air.", {"CO2": 1, "air": 0}),
        (
            "Welches Organ?",
            "Niere. Akzeptiert wird auch Nieren, aber nicht Blase.",
            {"Nieren": 1, "Blase": 0},
        ),
        ("Who?", "William Shakespeare (surname alone is fine)", {"Shakespeare": 1}),
        ("Wer?", "Lösung: Goethe (Nachname genügt)", {"Goethe": 1, "Nachname": "model"}),
        ("Wann?", "9.11.1989, die Jahreszahl allein reicht aus", {"1989": 1}),
    ],
)
def test_rules_score_one_point_question(question, reference, expected_by_answer):
    assert {
        answer: score_answer(question, reference, answer) for answer in expected_by_answer
    } == expected_by_answer


@pytest.mark.parametrize(
    ("reference", "expected_by_answer"),
    [
        ("12 (1) N (1)", {"12 N": 2, "12": 1, "15 newtons": 1, "12 J": 1}),
        ("Any two from: warmth; food; shelter. Allow heat.", {"warmth and heat": "overlap", "heat": 1}),
        (
            "Any two from: loft insulation (allow wall insulation); curtains; carpets",
            {"loft insulation and wall insulation": "overlap"},
        ),
        ("6 × 7 (1)\n= 42 (1)", {"42": 2, "6 x 7 = 48": 1, "48": 0}),
        ("x = 2 (1), y = -1 (1)", {"x = 2, y = -1": 2, "x = -1, y = 2": 0}),
        (
            "ethanol (1), carbon dioxide (1). Reject lactic acid.",
            {"ethanol and lactic acid": 1, "lactic acid": 0},
        ),
    ],
)
def test_rules_score_two_point_question(reference, expected_by_answer):
    assert {
        answer: score_answer("", reference, answer, 2) for answer in expected_by_answer
    } == expected_by_answer


def test_evidence_covers_the_matched_words():
    scheme = parse_mark_scheme("ethanol (allow alcohol) (1); carbon dioxide (1)", max_points=2)
    [span] = apply_rules(scheme, "", "It makes alcohol.").verdicts["1"].evidence
    assert (span.start, span.end, span.text) == (9, 16, "alcohol")
