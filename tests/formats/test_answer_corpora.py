import json

import pytest

from rhema.errors import InputError
from rhema.formats.corpora.creg import read_creg
from rhema.formats.corpora.focus_answers import read_focus_corpus
from rhema.formats.corpora.qud import read_qud
from rhema.formats.corpora.semeval import read_semeval


def semeval(*answers, references='<referenceAnswer id="r">Salt lowers the freezing point.</referenceAnswer>'):
    return (
        '<?xml version="1.0"?><question id="q"><questionText>Why is salt put on roads?</questionText>'
        f"<referenceAnswers>{references}</referenceAnswers><studentAnswers>{''.join(answers)}</studentAnswers>"
        "</question>"
    )


def said(label, text="It melts the ice.", name="a"):
    return f'<studentAnswer id="{name}" accuracy="{label}">{text}</studentAnswer>'


def saved(folder, text, name="data.xml", encoding="utf-8"):
    (folder / name).write_text(text, encoding=encoding)
    return folder / name


@pytest.mark.parametrize(
    ("others", "allowed"),
    [
        ("correct", {"partial", "contradictory", "incorrect", "no_answer"}),
        ("contradictory", {"partial", "incorrect", "no_answer"}),
    ],
)
def test_incorrect_means_what_the_scheme_leaves_to_it(tmp_path, others, allowed):
    first, second = read_semeval(saved(tmp_path, semeval(said("incorrect"), said(others))))
    assert (first.labels, second.labels) == (allowed, {others})


def test_a_table_above_refines_the_labels(tmp_path):
    saved(tmp_path, "answer_id\tlabel5\nb\tpartially_correct_incomplete\n", "labels_5way.tsv")
    (tmp_path / "train").mkdir()
    saved(tmp_path / "train", semeval(said("Correct", name="a"), said("incorrect", name="b")))
    saved(tmp_path / "train", "litter", "._data.xml")
    assert [item.labels for item in read_semeval(tmp_path / "train")] == [{"correct"}, {"partial"}]


def test_a_minimal_reference_does_not_suffice(tmp_path):
    references = (
        '<referenceAnswer category="BEST">It lowers the freezing point.</referenceAnswer>'
        '<referenceAnswer category="MINIMAL">It dissolves.</referenceAnswer>'
    )
    (item,) = read_semeval(saved(tmp_path, semeval(said("correct"), references=references)))
    assert item.answer.reference == ("It lowers the freezing point.",)


def test_scores_become_shares_and_feedback_is_not_read(tmp_path):
    answers = [
        f"<studentAnswer><response>Glätte</response><response_feedback>Good</response_feedback>"
        f"<score>{score}</score></studentAnswer>"
        for score in ("2.0", "0,5", "0")
    ]
    items = read_semeval(saved(tmp_path, semeval(*answers), encoding="utf-16"))
    assert [item.score for item in items] == [1, 0.25, 0]
    assert [min(item.labels) for item in items] == ["correct", "partial", "contradictory"]
    assert {item.answer.answer for item in items} == {"Glätte"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (semeval(said("splendid")), 'unknown label "splendid"'),
        (semeval("<studentAnswer><score>nan</score></studentAnswer>"), "no mark"),
        ("<question><questionText>", "not usable XML"),
        ('<!DOCTYPE q [<!ENTITY e "x">]><question>&e;</question>', "not usable XML"),
        ("<html/>", "not SemEval XML"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"data\.xml.*{cause}"):
        read_semeval(saved(tmp_path, text))


def creg(*verdicts):
    students = "".join(
        f'<StudentAnswer id="{number}" student_id="s{number}">'
        + "".join(
            f'<diagnosis binary="{verdict}"><answerText>Sie wohnt [[in Ulm]].</answerText></diagnosis>'
            for verdict in pair
        )
        + "</StudentAnswer>"
        for number, pair in enumerate(verdicts)
    )
    return (
        "<CAMCorpus><Questions><Question><questionString>Wo wohnt Ida?</questionString><TargetAnswers>"
        "<TargetAnswer/><TargetAnswer><answerText>In Ulm.</answerText></TargetAnswer></TargetAnswers>"
        f"<StudentAnswers>{students}</StudentAnswers></Question></Questions></CAMCorpus>"
    )


def test_creg_keeps_the_answers_that_the_raters_agree_on(tmp_path):
    items = read_creg(saved(tmp_path, creg(("true", "true"), ("true", "false"), ("N", "N"))))
    assert [(item.answer.id, "correct" in item.labels) for item in items] == [
        ("data:0", True),
        ("data:2", False),
    ]
    assert items[0].answer.reference == ("In Ulm.",)


def test_a_question_tree_gives_each_question_its_own_words(tmp_path):
    tree = """<!DOCTYPE ROOT SYSTEM "absent.dtd"><ROOT><QUD string="Was ist neu?"><QUD Sting="Was wiegt es?">
        <CON><SEGMENT>Das Rad</SEGMENT><SEGMENT>wiegt</SEGMENT></CON><F><SEGMENT> neun Kilo. </SEGMENT></F>
        <QUD string="Womit?"><F><SEGMENT>Mit Pedalen.</SEGMENT></F></QUD></QUD></QUD></ROOT>"""
    outer, inner = read_qud(saved(tmp_path, tree))
    assert (outer.answer.question, outer.answer.answer) == ("Was wiegt es?", "Das Rad wiegt neun Kilo.")
    assert [span.text for span in (*outer.focus, *inner.focus)] == ["neun Kilo.", "Mit Pedalen."]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.xml", creg(("true", "true"))),
        ("a.xml", semeval(said("correct", "Sie wohnt [[in Ulm]]."))),
        ("a.csv", "question,answer\nWo?,Sie wohnt [[in Ulm]].\n"),
        ("a.csv", "Frage;Antwort;Focus\nWo?;Sie wohnt in Ulm.;in  ulm\n"),
        ("a.jsonl", json.dumps({"question": "Wo?", "answer": "Sie wohnt in Ulm.", "focus": [[10, 16]]})),
        (
            "a.jsonl",
            json.dumps(
                {"question": "Wo?", "answer": "Sie wohnt in Ulm.", "focus": [{"start": 10, "end": 16}]}
            ),
        ),
    ],
)
def test_every_way_to_mark_focus_gives_the_same(tmp_path, name, text):
    (item,), failures = read_focus_corpus(saved(tmp_path, text, name))
    assert (item.answer.answer, failures) == ("Sie wohnt in Ulm.", [])
    assert [(span.start, span.end, span.text) for span in item.focus] == [(10, 16, "in Ulm")]


def test_a_focus_that_is_not_in_its_answer_costs_one_row(tmp_path):
    rows = "question,answer,focus\nWho?,Tim and Timo,Timo | Tim\nWho?,Timo and Tim,Tim\nWho?,no idea,\n"
    items, (failure,) = read_focus_corpus(saved(tmp_path, rows, "a.csv"))
    assert [[span.start for span in item.focus] for item in items] == [[9], []]
    assert "not in the answer" in failure.error


def test_data_without_focus_says_how_to_mark_it(tmp_path):
    with pytest.raises(InputError, match="add a focus column"):
        read_focus_corpus(saved(tmp_path, semeval(said("correct"))))


def test_the_public_corpora_have_their_published_sizes(corpora):
    tests = corpora / "answers/semeval2013/test/3way/sciEntsBank"
    sizes = [len(read_semeval(tests / f"test-unseen-{name}")) for name in ("answers", "questions", "domains")]
    assert sizes == [540, 733, 4562]
