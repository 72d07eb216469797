import json
import random

import pytest

from rhema.argument.draft_diff import find_revisions, pair_drafts, review_feedback
from rhema.domain.essay import Component, Essay, Feedback

THESIS, AIR, COST, NOISE = SENTENCES = (
    "Buses should be free.",
    "They make the air in our town cleaner.",
    "Tickets cost more to sell than they bring in.",
    "Fewer cars mean quieter streets at night.",
)


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (SENTENCES, []),
        ((NOISE, THESIS, AIR, COST), [("moved", NOISE, NOISE)]),
        (
            (THESIS, COST, NOISE, "Everyone wins."),
            [("deleted", AIR, None), ("added", None, "Everyone wins.")],
        ),
        (
            (THESIS, "They make the air fresher.", COST, NOISE),
            [("modified", AIR, "They make the air fresher.")],
        ),
        (
            (THESIS, AIR, "Tickets cost much to sell.", "They bring in little.", NOISE),
            [("modified", COST, "Tickets cost much to sell."), ("modified", COST, "They bring in little.")],
        ),
    ],
)
def test_revisions(new, expected):
    revisions = find_revisions(" ".join(SENTENCES), " ".join(new))
    assert [(r.type, r.old and r.old.text, r.new and r.new.text) for r in revisions] == expected


def test_revision_spans_index_their_drafts_and_cover_all_changes():
    generator = random.Random(0)
    for _ in range(200):
        old, new = (generator.choices([*SENTENCES, "No.", "😊!"], k=generator.randrange(7)) for _ in range(2))
        old_text, new_text = "\n\n".join(old), "\n\n".join(new)
        revisions = find_revisions(old_text, new_text)
        assert bool(revisions) == (old != new)
        for text, spans, changed in (
            (old_text, [r.old for r in revisions if r.old], set(old) - set(new)),
            (new_text, [r.new for r in revisions if r.new], set(new) - set(old)),
        ):
            assert all(text[span.start : span.end] == span.text for span in spans)
            assert changed <= {span.text for span in spans}


@pytest.mark.parametrize(
    ("previous_ids", "ids", "expected"),
    [
        (["a.txt"], ["b.docx"], [0]),
        (["lee_1_101_a.txt"], ["orr_2_102_a.txt"], [None]),
        (["Bo.txt", "ann_draft1.txt"], ["Ann (final).pdf", "bo v2.docx", "cy.txt"], [1, 0, None]),
        (["pupil 1.txt", "pupil 2.txt"], ["pupil 2.docx", "pupil 3.docx"], [1, None]),
        (
            ["Al_1_assignsubmission_file/a", "Bo_2_assignsubmission_file/a"],
            ["Bo_1_assignsubmission_file/b"],
            [1],
        ),
        (
            ["Al_1_assignsubmission_file/a", "Al_2_assignsubmission_file/a"],
            ["Al_7_assignsubmission_file/a"],
            [None],
        ),
    ],
)
def test_pairing(previous_ids, ids, expected):
    assert pair_drafts(previous_ids, ids) == expected


def create_essay(*paragraphs, unsupported=None):
    text = "\n\n".join(paragraphs)
    if not unsupported:
        return Essay("a", "en", text)
    start = text.index(unsupported)
    claim = Component("c1", "claim", start, start + len(unsupported), unsupported)
    return Essay("a", "en", text, (claim,), feedback=(Feedback("unsupported_claim", ("c1",), "Why?"),))


@pytest.mark.parametrize(
    ("essay", "expected"),
    [
        (create_essay(THESIS, f"{AIR} {NOISE}", COST, unsupported=COST), "addressed"),
        (create_essay(THESIS, AIR, NOISE, COST), "addressed"),
        (create_essay(THESIS, f"{AIR} {NOISE}", COST, unsupported=AIR), "open"),
        (create_essay(THESIS, AIR, f"{COST} {NOISE}"), "open"),
    ],
    ids=["supported", "new_paragraph", "repeated", "unchanged_paragraph"],
)
def test_feedback_status(essay, expected):
    (point,) = review_feedback(create_essay(THESIS, AIR, COST, unsupported=AIR), essay)
    assert point.status == expected


def test_command_with_previous_drafts_and_a_rubric(run, fake_engine, tmp_path):
    for name, sentences in {
        "1/ann": SENTENCES[:3],
        "1/bo": SENTENCES,
        "2/ann": SENTENCES,
        "2/cy": SENTENCES,
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.txt").write_text(" ".join(sentences))
    command = ("essay", tmp_path / "2", "--previous", tmp_path / "1", "--rubric", "argumentative")
    result = run(*command, "--format", "json")
    ann, cy = map(json.loads, result.stdout.splitlines())
    assert [(item["type"], item["new"]["text"]) for item in ann["revisions"]] == [("added", NOISE)]
    assert ann["assessment"]["criteria"] and "revisions" not in cy
    assert [line.partition(":")[0] for line in result.stderr.splitlines()] == ["bo.txt", "cy.txt"]
    assert f"Added: {NOISE}" in run(*command).stdout
    assert "sentences_added" in run(*command, "--format", "csv").stdout
    assert run(*command, "-o", tmp_path / "1/ann.txt", "--overwrite").returncode == 2
