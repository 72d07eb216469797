"""What the writers make of a known graph."""

import csv
import io
import json
import os
import shutil
import subprocess
import zipfile
from dataclasses import replace

import docx
import pytest

from rhema.domain.essay import Component, Essay, Feedback, Part, Relation, Revision
from rhema.domain.rubric import Assessment, Comment, CriterionAssessment, attach_assessment
from rhema.errors import Failure, RhemaError
from rhema.formats.essays.reader import read_essays, read_upload
from rhema.formats.essays.writer import EXTENSIONS, write_essays
from rhema.formats.graphs.essay_json import parse_json_essays
from rhema.text.spans import Span

TEXT = (
    "Free buses\r\n\r\nGreat 😊 Cities should drop fares. Roads would be quieter,\r\nas fewer people"
    " drive.\r\n\r\nSome say it is too dear. But roads cost more. It is also fair. So fares must go."
)
MOODLE = "Ann Lee_4711_assignsubmission_file/essay.docx"
UNSAFE_TEXT = "=2+2 <script> [bold]x[/bold] :smile: \x1b[2J\x00\ud800"


def create_component(id, type, words, text=TEXT, **more):
    start = text.index(words)
    return Component(id, type, start, start + len(words), words, **more)


ESSAY = Essay(
    "ann.txt",
    "en",
    TEXT,
    (
        create_component("c1", "major_claim", "Cities should drop fares"),
        create_component("c2", "claim", "Roads would be quieter", stance="support"),
        create_component("c3", "premise", "fewer people drive"),
        create_component("c4", "claim", "it is too dear", stance="attack"),
        create_component("c5", "premise", "roads cost more", confidence=0.3),
        create_component("c6", "claim", "It is also fair", stance="support"),
        create_component("c7", "major_claim", "fares must go"),
    ),
    (
        Relation("c2", "c1", "support"),
        Relation("c3", "c2", "support"),
        Relation("c4", "c1", "attack"),
        Relation("c5", "c4", "attack"),
        Relation("c6", "c1", "support"),
    ),
    (Feedback("unsupported_claim", ("c6",), "Give a reason."),),
)
UNSAFE_ESSAY = Essay(
    UNSAFE_TEXT,
    "en",
    UNSAFE_TEXT,
    (create_component("c1", "major_claim", UNSAFE_TEXT, UNSAFE_TEXT),),
    (),
    (Feedback("k", ("c1",), UNSAFE_TEXT),),
)
FAILED = Failure("bo.pdf", "the PDF has no text")


@pytest.fixture
def write_output(tmp_path):
    def write(format, *results):
        path = tmp_path / f"out{EXTENSIONS[format][0]}"
        write_essays(results, format, path)
        return path.read_bytes()

    return write


def parse_csv(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_the_outline_needs_no_colour(write_output):
    lines = [line for line in write_output("text", ESSAY, FAILED).decode().splitlines() if "──" not in line]
    assert lines == [
        "ann.txt",
        "Thesis: Cities should drop fares",
        "│",
        "├─ Claim: Roads would be quieter",
        "│  └─ Support: fewer people drive",
        "│",
        "├─ Counter-claim: it is too dear",
        "│  └─ Rebuttal: roads cost more (unsure)",
        "│",
        "└─ Claim: It is also fair",
        "",
        "Thesis again: fares must go",
        "",
        "Feedback",
        "• Give a reason.",
        "",
        "bo.pdf",
        "Not done: the PDF has no text",
        "",
    ]


def test_the_outline_keeps_the_sides_of_claims_without_a_thesis(write_output):
    essay = replace(ESSAY, language="de", components=ESSAY.components[1:4], relations=ESSAY.relations[1:2])
    outline = write_output("text", replace(essay, feedback=())).decode()
    assert "Argument: Roads would be quieter\n└─ Beleg: fewer people drive" in outline
    assert "Gegenargument: it is too dear" in outline


def test_the_outline_shows_every_word_of_a_long_chain(write_output):
    components = tuple(Component(f"c{n}", "premise", 0, 1, f"word{n} " * 9) for n in range(60))
    relations = tuple(Relation(f"c{n}", f"c{n - 1}", "support") for n in range(1, 60))
    outline = write_output("text", Essay("a", "en", "", components, relations)).decode().split()
    assert all(outline.count(f"word{n}") == 9 for n in range(60))


def test_objections_and_rebuttals_take_turns(write_output):
    components = tuple(Component(f"c{n}", "premise" if n else "claim", 0, 1, "x") for n in range(4))
    relations = tuple(Relation(f"c{n}", f"c{n - 1}", "attack") for n in range(1, 4))
    outline = write_output("text", Essay("a", "en", "", components, relations)).decode().split()
    assert [word for word in outline if ":" in word] == ["Claim:", "Objection:", "Rebuttal:", "Objection:"]


def test_text_stays_text_in_the_outline(write_output):
    outline = write_output("text", UNSAFE_ESSAY, Failure(UNSAFE_TEXT, UNSAFE_TEXT)).decode()
    assert outline.count("=2+2 <script> [bold]x[/bold] :smile: \ufffd[2J") == 5
    assert "\x1b" not in outline


def test_json_keeps_order_offsets_and_students(write_output):
    first, second, third = map(
        json.loads, write_output("json", replace(ESSAY, id=MOODLE), FAILED, UNSAFE_ESSAY).splitlines()
    )
    assert (first["id"], first["student"], first["text"]) == (MOODLE, "Ann Lee", TEXT)
    assert all(TEXT[c["start"] : c["end"]] == c["text"] for c in first["components"])
    assert second == {"id": "bo.pdf", "error": "the PDF has no text"}
    assert third["text"] == UNSAFE_TEXT


def test_the_class_overview(write_output):
    ann, bo, hostile = parse_csv(write_output("csv", replace(ESSAY, id=MOODLE), FAILED, UNSAFE_ESSAY))
    assert ann == {
        "id": MOODLE,
        "student": "Ann Lee",
        "language": "en",
        "words": "33",
        "thesis": "Cities should drop fares",
        "claims": "2",
        "counter_claims": "1",
        "support": "1",
        "objections": "0",
        "rebuttals": "1",
        "feedback_kinds": "unsupported_claim",
        "feedback": "Give a reason.",
        "error": "",
        "parts": "",
        "strengths": "",
    }
    assert (bo["id"], bo["claims"], bo["error"]) == ("bo.pdf", "", "the PDF has no text")
    assert hostile["thesis"].startswith("'=2+2")


def test_word_highlights_exactly_the_components(write_output):
    document = docx.Document(io.BytesIO(write_output("docx", ESSAY)))
    body = document.paragraphs[2:]
    assert " ".join(paragraph.text for paragraph in body).split() == TEXT.split()
    marked = [
        (run.style.name, run.text) for p in body for run in p.runs if run.style.element.xpath(".//w:shd")
    ]
    assert [text for _, text in marked if text.strip()][:2] == [
        "Cities should drop fares",
        "Roads would be quieter",
    ]
    assert [style for style, _ in marked] == [
        *("Thesis", "Claim", "Support", "Counter-claim", "Rebuttal", "Claim", "Thesis")
    ]


def test_word_comments_sit_on_their_words(write_output):
    general = Feedback("no_counter_argument", (), "Consider the other side.")
    document = docx.Document(
        io.BytesIO(write_output("docx", replace(ESSAY, feedback=(*ESSAY.feedback, general))))
    )
    anchors = {
        comment.text: document.element.xpath(
            f"//w:commentRangeStart[@w:id={comment.comment_id}]/following-sibling::w:r[1]/w:t/text()"
        )
        for comment in document.comments
    }
    assert anchors == {
        "Next step: Give a reason.": ["It is also fair"],
        "Next step: Consider the other side.": ["ann"],
    }


def test_word_holds_failures_and_any_text(write_output):
    texts = [p.text for p in docx.Document(io.BytesIO(write_output("docx", FAILED, UNSAFE_ESSAY))).paragraphs]
    assert texts[:2] == ["bo", "Not done: the PDF has no text"]
    assert texts[-1].startswith("=2+2 <script>")


def test_each_student_gets_a_file_with_a_safe_name(tmp_path):
    ids = [MOODLE, "../../up.txt", "a.txt", "A.pdf", "con.txt", "ü" * 300]
    results = [*(replace(ESSAY, id=id) for id in ids), FAILED]
    write_essays(results, "docx", tmp_path / "back")
    write_essays(results, "docx", tmp_path / "back.zip")
    expected = {"Ann Lee_4711_assignsubmission_file_essay", "_.._up", "a", "A-2", "_con", "ü" * 100}
    names = {path.name for path in (tmp_path / "back").iterdir()}
    assert names == {f"{name}.docx" for name in expected} | {"not-done.csv"}
    assert set(zipfile.ZipFile(tmp_path / "back.zip").namelist()) == names
    assert parse_csv((tmp_path / "back/not-done.csv").read_bytes()) == [
        {"id": FAILED.id, "error": FAILED.error}
    ]


def test_a_second_run_clears_the_list_of_failures(tmp_path):
    write_essays([FAILED], "docx", tmp_path)
    write_essays([ESSAY], "docx", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["ann.docx"]


def test_a_brat_folder_can_be_mapped_again(tmp_path):
    write_essays([ESSAY], "brat", tmp_path / "out")
    assert "T1\tMajorClaim 22 46\tCities should drop fares\n" in (tmp_path / "out/ann.ann").read_text("utf-8")
    assert [(item.id, item.text) for item in read_essays([tmp_path / "out"])] == [("ann.txt", TEXT)]
    assert [item.text for item in read_essays([tmp_path / "out/ann.ann"])] == [TEXT]


def test_a_brat_zip_holds_what_the_folder_does(tmp_path):
    for name in ("out", "out.zip"):
        write_essays([ESSAY, FAILED], "brat", tmp_path / name)
    archive = zipfile.ZipFile(tmp_path / "out.zip")
    files = {name: archive.read(name) for name in archive.namelist()}
    assert files == {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    assert files.keys() == {"annotation.conf", "ann.txt", "ann.ann", "not-done.csv"}


@pytest.mark.parametrize("format", sorted(EXTENSIONS.keys() - {"brat", "docx", "parquet"}))
def test_a_failure_is_in_the_output(format, write_output):
    output = write_output(format, ESSAY, replace(FAILED, id="Okafor.pdf")).decode()
    assert FAILED.error in output and "Okafor" in output


def test_a_failure_gives_no_empty_ann_file(write_output, tmp_path):
    with pytest.raises(RhemaError, check=lambda error: error.code == "essay_file.ann_not_mapped"):
        write_output("brat", FAILED)
    assert not list(tmp_path.iterdir())


def test_one_ann_file_cannot_hold_two_essays(write_output, tmp_path):
    with pytest.raises(RhemaError, check=lambda error: error.code == "essay_file.ann_holds_one_essay"):
        write_output("brat", ESSAY, ESSAY)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", ["json", "conll", "aif"])
def test_research_output_can_be_mapped_again(format, write_output, tmp_path):
    name, data = f"out{EXTENSIONS[format][0]}", write_output(format, ESSAY, replace(ESSAY, id="bo"))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr(name, data)
    for items in read_essays([tmp_path]), read_upload(name, data), read_upload("a.zip", packed.getvalue()):
        assert [(item.id.rpartition(":")[2], item.text) for item in items] == [
            ("ann.txt", TEXT),
            ("bo", TEXT),
        ]


def test_the_text_of_a_microtext_is_read(tmp_path):
    (tmp_path / "m.xml").write_text(
        '<arggraph><edu id="e1">Ban cars.</edu><edu id="e2">They stink.</edu></arggraph>'
    )
    assert [(item.id, item.text) for item in read_essays([tmp_path])] == [("m.xml", "Ban cars. They stink.")]


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_never_replaced(link, tmp_path):
    source = tmp_path / "ann.txt"
    source.write_text("mine")
    getattr(tmp_path / "other.txt", link)(source)
    for output in (source, tmp_path / "other.txt", tmp_path):
        with pytest.raises(RhemaError, match="input"):
            write_essays([ESSAY], "text", output, [source])
    assert source.read_text() == "mine"


def test_an_interrupted_run_leaves_the_old_output(tmp_path):
    def results():
        yield ESSAY
        raise KeyboardInterrupt

    (tmp_path / "out.json").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_essays(results(), "json", tmp_path / "out.json")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_word_handback_has_rubric_comments_and_at_most_three_points(write_output, tmp_path):
    points = tuple(
        Feedback(kind, ("c6",), kind)
        for kind in ("unsupported_claim", "no_conclusion", "no_lead", "thin_evidence")
    )
    strength = Feedback("clear_position", ("c1",), "A clear thesis.")
    start = TEXT.index("quieter")
    comment = Comment("1", "How much?", Span.of(TEXT, start, start + len("quieter")))
    assessment = Assessment((CriterionAssessment("1", "Thesis", 4, (), mark=3),), 3, 4, comments=(comment,))
    essay = replace(
        ESSAY, feedback=points, strengths=(strength,), parts=(Part("lead", 0, 10, TEXT[:10]),), revisions=()
    )
    document = docx.Document(io.BytesIO(write_output("docx", attach_assessment(essay, assessment))))
    assert [comment.author for comment in document.comments] == [*["rhema"] * 4, "Teacher"]
    assert document.element.xpath("//w:commentRangeStart[@w:id=4]/following-sibling::w:r[1]/w:t/text()") == [
        "quieter"
    ]
    assert [cell.text for cell in document.tables[0].rows[0].cells] == ["Thesis", "3 / 4", ""]
    assert document.paragraphs[2].runs[0].style.element.xpath(".//w:shd")
    if not shutil.which("soffice") and not os.environ.get("CI"):
        pytest.skip("needs LibreOffice")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "fodt", "out.docx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    converted = (tmp_path / "out.fodt").read_text("utf-8")
    assert converted.count("<office:annotation ") == 5
    assert all(text in converted for text in ("A clear thesis.", "How much?", "3 / 4", "0 added"))


@pytest.mark.parametrize("format", ["json", "parquet"])
def test_parts_strengths_and_revisions_are_written(format, write_output):
    strength, part = Feedback("clear_position", ("c1",), "Clear.", 0.5), Part("lead", 0, 10, TEXT[:10], 0.5)
    essay = replace(
        ESSAY, strengths=(strength,), parts=(part,), revisions=(Revision("added", None, Span(0, 4, "Free")),)
    )
    data = write_output(format, FAILED, attach_assessment(essay, Assessment(max_points=4)))
    if format == "json":
        record = json.loads(data.splitlines()[1])
        parsed = list(parse_json_essays(data.decode(), None))[1]
        assert (parsed.parts, parsed.strengths) == ((part,), (strength,))
    else:
        record = pytest.importorskip("pyarrow.parquet").read_table(io.BytesIO(data)).to_pylist()[1]
    assert record["parts"] == [vars(part)]
    assert (record["strengths"][0]["message"], record["assessment"]["max_points"]) == ("Clear.", 4)
    assert record["revisions"] == [
        {"type": "added", "old": None, "new": {"start": 0, "end": 4, "text": "Free"}}
    ]


@pytest.mark.parametrize(
    ("parts", "expected_code"),
    [
        ([("lead", 0, 3)], None),
        ([("lead", 0, 3), ("claim", 2, 5)], "graph.overlapping_parts"),
        ([("x", 0, 3)], "graph.invalid_choice"),
    ],
)
def test_json_with_parts_alone(parts, expected_code):
    records = [dict(zip(("type", "start", "end"), part, strict=True)) for part in parts]
    (result,) = parse_json_essays(json.dumps({"text": "Ban cars.", "parts": records}), "en")
    if expected_code:
        assert result.error.parameters["cause"].code == expected_code
    else:
        assert result.parts == (Part("lead", 0, 3, "Ban"),)


def test_html_file_for_a_student_is_a_handback(tmp_path):
    kinds = ("unsupported_claim", "no_conclusion", "no_lead", "thin_evidence")
    feedback = tuple(Feedback(kind, ("c6",), f"Point {index}.") for index, kind in enumerate(kinds))
    write_essays([replace(ESSAY, feedback=feedback)], "html", tmp_path)
    page = (tmp_path / "ann.html").read_text("utf-8")
    assert [point.message in page for point in feedback] == [True, True, True, False]
