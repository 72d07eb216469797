"""Many essays at once: folders, archives, JSON lines and tables."""

import io
import json
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from rhema.domain.essay import Document
from rhema.domain.submission_name import get_display_names, get_student_name
from rhema.errors import Failure
from rhema.formats.essays.reader import read_essays, read_upload

CASES = Path(__file__).parents[1] / "data/documents/cases"
LONG = "Cities should drop fares, because buses that cost nothing are used by more people. " * 3


def create_zip(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write_files(directory, files):
    for name, content in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return directory


def summarize(items):
    return [(item.id, item.code if isinstance(item, Failure) else item.text) for item in items]


@pytest.fixture(params=["folder", "zip"])
def read(request, tmp_path):
    """Read the same files from a folder, and from a zip."""
    if request.param == "folder":
        return lambda files: list(read_essays([write_files(tmp_path, files)]))
    return lambda files: list(read_essays([write_files(tmp_path, {"c.zip": create_zip(files)}) / "c.zip"]))


def test_only_ignored_files_are_skipped(read):
    ignored_names = ["__MACOSX/._a.txt", ".DS_Store", "~$b.docx", ".~lock.b.docx#", "sub/Thumbs.db", "a.ann"]
    files = {"sub/c.md": "# C", "a.txt": "A", "b.docx": "broken", "d.ann": "T1"} | dict.fromkeys(
        ignored_names, "x"
    )
    items = read(files)
    assert [item.id for item in items] == ["a.txt", "b.docx", "d.ann", "sub/c.md"]
    assert [type(item) for item in items] == [Document, Failure, Failure, Document]


def test_moodle_submissions(read):
    items = read(
        {
            "Ann Lee_4711_assignsubmission_file/essay.txt": "A",
            "Bo van Dijk_4712_assignsubmission_file_/essay.txt": "B",
            "Jörg Maß_4713_assignsubmission_file_my_essay_2.txt": "C",
            "Kim O'Neil_4714_assignsubmission_onlinetext/onlinetext.html": "<p>D</p><p>E</p>",
        }
    )
    assert [(get_student_name(item.id), item.text) for item in items] == [
        ("Ann Lee", "A"),
        ("Bo van Dijk", "B"),
        ("Jörg Maß", "C"),
        ("Kim O'Neil", "D\n\nE"),
    ]


def test_canvas_submissions(read):
    page = "<title>Essay: Kim Orr</title><body><h1>Essay: Kim Orr</h1><div><h1>Cars</h1><p>C</p></div>"
    ann, bo, kim, lou = read(
        {
            "leeann_301_88001_essay.txt": "A",
            "mayo_LATE_302_88002_my_essay-1.txt": "B",
            "orrkim_303_text.html": page,
            "poelou_304_link.html": "<a href='x'>Click here</a>",
        }
    )
    assert [get_student_name(item.id) for item in (ann, bo, kim, lou)] == [
        "leeann",
        "mayo",
        "orrkim",
        "poelou",
    ]
    assert (ann.text, bo.text, kim.text) == ("A", "B", "Cars\n\nC")
    assert lou.code == "essay_file.link"


@pytest.mark.parametrize(
    "name",
    [
        "essay_2026_11_draft.txt",
        "ann_1.txt",
        "Essay_12_345_x.txt",
        "7",
        "hw_3_101_Ann.txt",
        "ban_3_20250214_Bo.pdf",
    ],
)
def test_other_names_have_no_student(name):
    assert get_student_name(name) is None


def test_a_student_keeps_the_essays_in_their_own_archive(read):
    (item,) = read({"Ann Lee_1_assignsubmission_file/work.zip": create_zip({"essay.txt": "A"})})
    assert (get_student_name(item.id), item.text) == ("Ann Lee", "A")


def test_files_of_one_name_are_told_apart(tmp_path, monkeypatch):
    monkeypatch.chdir(write_files(tmp_path, {"a/e.txt": "A", "b/e.txt": "B", "b/f.txt": "C"}))
    assert [item.id for item in read_essays(["a/e.txt", "b/e.txt", "b/f.txt"])] == [
        "a/e.txt",
        "b/e.txt",
        "f.txt",
    ]
    assert [item.id for item in read_essays(["a", "b"])] == ["a/e.txt", "b/e.txt", "b/f.txt"]


def test_missing_and_empty_inputs_fail(tmp_path):
    (tmp_path / "empty").mkdir()
    write_files(tmp_path, {"none.zip": create_zip({}), "head.csv": "id,text", "a.txt": "A"})
    items = read_essays(tmp_path / name for name in ("gone.txt", "empty", "none.zip", "head.csv", "a.txt"))
    assert summarize(items) == [
        ("gone.txt", "file.unreadable"),
        ("empty", "file.empty_directory"),
        ("none.zip", "essay_file.no_essay"),
        ("head.csv", "essay_file.no_essay"),
        ("a.txt", "A"),
    ]


def test_symlink_cycles_are_skipped_and_broken_links_fail(tmp_path):
    write_files(tmp_path, {"a.txt": "A"})
    (tmp_path / "again").symlink_to(tmp_path)
    (tmp_path / "b.txt").symlink_to(tmp_path / "gone")
    assert summarize(read_essays([tmp_path])) == [
        ("a.txt", "A"),
        ("b.txt", "file.not_a_file"),
    ]


def test_archive_paths_are_only_names():
    items = read_upload("c.zip", create_zip({"../up.txt": "A", "/root.txt": "B", "dir\\win.txt": "C"}))
    assert summarize(items) == [("../up.txt", "A"), ("/root.txt", "B"), ("dir/win.txt", "C")]


@pytest.mark.parametrize(
    "stored", ["Jo\u0308rg".encode(), "Jörg__".encode("cp850")], ids=["macos", "windows"]
)
def test_names_that_do_not_state_their_encoding(stored):
    data = create_zip({"xxxxxx.txt": "A"}).replace(b"xxxxxx", stored)
    assert next(read_upload("c.zip", data)).id.startswith("Jörg")


def test_damaged_entry_fails_alone():
    data = create_zip({"a.txt": "AAAA", "b.txt": "B"}, zipfile.ZIP_STORED).replace(b"AAAA", b"AAAB")
    assert summarize(read_upload("c.zip", data)) == [
        ("a.txt", "file.damaged"),
        ("b.txt", "B"),
    ]


def test_the_limit_of_nesting():
    data = create_zip({"a.txt": "A"})
    for _ in range(2):
        data = create_zip({"in.zip": data})
    assert summarize(read_upload("c.zip", data)) == [("in.zip/in.zip/a.txt", "A")]
    assert next(read_upload("c.zip", create_zip({"in.zip": data}))).code == "essay_file.archive_too_deep"


def test_the_limit_of_entries_holds_across_archives():
    inner = create_zip({f".{n}": "" for n in range(6000)} | {"a.txt": "A"}, zipfile.ZIP_STORED)
    first, second = read_upload("c.zip", create_zip({"1.zip": inner, "2.zip": inner}))
    assert first.text == "A"
    assert second.code == "file.too_many_entries"


@pytest.mark.parametrize(
    ("size", "code"), [(2_100_000_000, "file.unpacks_too_large"), (201_000_000, "file.too_large")]
)
def test_the_limits_of_unpacked_size(size, code):
    data = bytearray(create_zip({"a.pdf": "A"}))
    index = data.index(b"PK\x01\x02") + 24
    data[index : index + 4] = size.to_bytes(4, "little")
    assert next(read_upload("c.zip", bytes(data))).code == code


def test_json_lines():
    text = "Great 😊\u2028 cities.\r\n"
    lines = [
        json.dumps({"id": "00417", "text": text}, ensure_ascii=False),
        "",
        '{"Text": "B"}',
        "{oops",
        "[]",
    ]
    lines += ['{"id": 0, "text": null}', '{"essay": "C"}']
    items = summarize(read_upload("e.jsonl", "\r\n".join(lines).encode("utf-8-sig")))
    assert items[:2] == [("00417", text), ("3", "B")]
    assert [id for id, _ in items[2:]] == ["4", "5", "0", "7"]
    assert items[-1][1] == "essay_file.no_text_field"


def test_a_json_array_is_read_like_json_lines():
    data = json.dumps([{"id": "a", "text": "A"}, {"text": "B"}], indent=2).encode()
    assert summarize(read_upload("e.json", data)) == [("a", "A"), ("2", "B")]


def test_row_numbers_name_their_file_when_there_are_several(read):
    assert [item.id for item in read({"a.jsonl": '{"text": "A"}', "b.jsonl": '{"text": "B"}'})] == [
        "a.jsonl:1",
        "b.jsonl:1",
    ]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ('id,text\n00417,"A\n\nB"\n,None\n', [("00417", "A\n\nB"), ("3", "None")]),
        ("Klasse 9b\n\nVorname;Nachname;Aufsatz\nJörg;Maß;Größer, ja\n", [("Jörg Maß", "Größer, ja")]),
        (f"Timestamp\tYour name\tAre fares fair?\n1\tAnn\t{LONG}\n", [("Ann", LONG)]),
        (
            f"Name;Task;Response\nAnn;{LONG};{LONG}A\nBo;{LONG};{LONG}B\n",
            [("Ann", LONG + "A"), ("Bo", LONG + "B")],
        ),
        ("Full name,Online text\nAnn,<p>A &amp; B</p><p>C</p>\n", [("Ann", "A & B\n\nC")]),
    ],
    ids=range(5),
)
def test_the_essay_column_is_found(table, expected):
    assert summarize(read_upload("t.csv", table.encode("cp1252"))) == expected


def test_ambiguous_column_fails():
    data = f"Name;Draft;Final\nAnn;{LONG};{LONG}B\n".encode()
    (failure,) = read_upload("t.csv", data)
    assert failure.error.parameters["option"] == "--column"
    assert '"Name", "Draft", "Final"' in failure.error
    assert summarize(read_upload("t.csv", data, column="final")) == [("Ann", LONG + "B")]
    assert next(read_upload("t.csv", data, column="Last")).code == "essay_file.unknown_column"


def test_a_table_without_a_header_does_not_lose_its_first_essay():
    (failure,) = read_upload("t.csv", f"Ann;{LONG}A\nBo;{LONG}B\n".encode())
    assert failure.error.parameters["option"] == "--column"


def test_every_sheet_of_a_workbook_is_read():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        for name in ("Ann", "Bo"):
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["Student", "Essay"])
            sheet.write_row(1, 0, [name, "A"])
    assert summarize(read_upload("t.xlsx", data.getvalue())) == [("Ann", "A"), ("Bo", "A")]


def test_sheet_with_ambiguous_column_fails():
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        for name, rows in {
            "9a": [["Student", "Essay"], ["Ann", "A"], ["Seite 1"]],
            "9b": [["Student", "Draft", "Final"], ["Bo", LONG, LONG]],
            "Seats": [["Student", "Row"], ["Ann", "1"]],
        }.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)
    ann, page, other = read_upload("t.xlsx", data.getvalue())
    assert ann == Document("Ann", "A")
    assert "taken for a note" in page.error
    assert other.id == "9b" and '"Draft", "Final"' in other.error


def test_anonymous_canvas_submissions():
    group, link, anonymous, pupil = items = list(read_essays([CASES / "canvas-anonymous.zip"]))
    assert [get_student_name(item.id) for item in items] == [
        "7bgroup",
        "anon_k9Qp2",
        "anon_aB3xZ",
        "onepupil",
    ]
    assert link.code == "essay_file.link"
    assert all(item.text.startswith("Schools should") for item in (group, anonymous, pupil))
    assert get_student_name("LATE_anon_k9Qp2_88001_Ann_Lee.docx") == "anon_k9Qp2"


def test_files_that_people_named_are_distinguished():
    names = get_display_names([item.id for item in read_essays([CASES / "named-essays.zip"])])
    assert names == [
        f"essay_2_2025_{name}" for name in ("Ann_Lee-Park", "Ann_Lee", "Ben_Okafor", "Zoë_Adams")
    ]
    assert get_display_names(["a.txt", "a.pdf", "lee_1_101_x.txt", "lee_1_102_y.txt"]) == [
        "a.txt",
        "a.pdf",
        "lee (lee_1_101_x.txt)",
        "lee (lee_1_102_y.txt)",
    ]


@pytest.mark.parametrize(
    ("directory", "expected"),
    [
        ("Year 9/9b/", ["Ann", "Bo/essay"]),
        ("Al_1_assignsubmission_file/", ["Al (Ann.txt)", "Al (essay.txt)"]),
    ],
)
def test_shared_directory_of_a_zip_is_not_in_the_names(directory, expected):
    data = create_zip({f"{directory}Ann.txt": "A", f"{directory}Bo/essay.txt": "B", "__MACOSX/._x": ""})
    assert get_display_names([item.id for item in read_upload("c.zip", data)]) == expected
