"""Small files that stand for huge tables are refused before they are laid out."""

import io
import zipfile

import pytest
import xlsxwriter
import xlwt

from rhema.errors import InputError
from rhema.formats.answers import parse_answers
from rhema.formats.tables.rows import MAX_COLUMNS, MAX_ROWS

NAMESPACES = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
)


def create_zip(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def create_cell(text, attributes='office:value-type="string"'):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def create_ods(*rows, prolog=""):
    """Each row is its cells, and how often it repeats."""
    rows = [(create_cell("student") + create_cell("question") + create_cell("answer"), 1), *rows]
    body = "".join(
        f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>'
        for cells, times in rows
    )
    content = (
        f"{prolog}<office:document-content {NAMESPACES}><office:body><office:spreadsheet>"
        f'<table:table table:name="Quiz">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return create_zip({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def create_xlsx(cells):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["question", "answer"])
        for row, column, text in cells:
            sheet.write_string(row, column, text)
    return data.getvalue()


def create_xls(sheets):
    """Each sheet has a cell in its first and in its last corner."""
    book, data = xlwt.Workbook(), io.BytesIO()
    for number in range(sheets):
        sheet = book.add_sheet(str(number))
        sheet.write(0, 0, "a")
        sheet.write(65_535, 255, "b")
    book.save(data)
    return data.getvalue()


def test_a_cell_merged_downwards_in_an_ods_counts_for_each_row():
    merged = create_cell("Q?", 'office:value-type="string" table:number-rows-spanned="2"')
    empty = "<table:table-cell/>"
    rows = [empty + merged, create_cell("Bo") + "<table:covered-table-cell/>", create_cell("Cy") + empty]
    table = parse_answers(create_ods((empty, 3), *((row + create_cell("a"), 1) for row in rows)))
    assert [entry.question for entry in table.entries] == ["Q?", "Q?", ""]


def test_an_ods_is_read_as_shown_and_its_empty_expanse_is_free():
    number = create_cell("00417", 'office:value-type="float" office:value="417"')
    share = create_cell("50 %", 'office:value-type="percentage" office:value="0.5"')
    empty = '<table:table-cell table:number-columns-repeated="16000"/>'
    (item,) = parse_answers(create_ods((number + create_cell("Q?") + share + empty, 1), (empty, 1_048_000)))
    assert (item.student, item.question, item.answer) == ("00417", "Q?", "50 %")


TOO_LARGE = {
    "lines": lambda: b"question,answer\n" + b"a,b\n" * MAX_ROWS,
    "json lines": lambda: b'{"answer": 1}\n' * (MAX_ROWS + 1),
    "columns": lambda: b"question,answer" + b"," * MAX_COLUMNS + b"\na,b\n",
    "short rows under a long header": lambda: b"question,answer" + b",x" * 10_000 + b"\na,b" * 5_000,
    "separators": lambda: b"question,answer\n" + b"," * 10_000_000,
    "a far cell": lambda: create_xlsx([(1, 0, "a"), (5_000, 16_000, "b")]),
    "one long text in many cells": lambda: create_xlsx((row, 1, "a" * 30_000) for row in range(1, 8_000)),
    "unpacked size": lambda: create_zip({"xl/workbook.xml": b" " * 201_000_000}),
    "far cells in an .xls": lambda: create_xls(8),
    "repeated rows": lambda: create_ods((create_cell("a"), 2_000_000)),
    "repeated cells": lambda: create_ods(
        (create_cell("a", 'office:value-type="string" table:number-columns-repeated="9000"'), 9_000)
    ),
    "repeated text": lambda: create_ods((create_cell("a" * 30_000), 100_000)),
    "repeated spaces": lambda: create_ods((create_cell('<text:s text:c="2000000000"/>'), 1)),
}


@pytest.mark.parametrize("kind", TOO_LARGE)
def test_past_a_limit_the_table_is_refused(kind):
    with pytest.raises(InputError, match="limit of"):
        parse_answers(TOO_LARGE[kind]())


def test_quotes_that_never_close_are_refused_rather_than_read_over_and_over():
    with pytest.raises(InputError, match="never close"):
        parse_answers(b"question,answer\n" + b'a","b\n' * 5_000)


def test_entities_are_not_expanded():
    prolog = '<!DOCTYPE d [<!ENTITY e "expanded">]>'
    with pytest.raises(InputError, match="damaged"):
        parse_answers(
            create_ods((create_cell("Ann") + create_cell("Q?") + create_cell("&e;"), 1), prolog=prolog)
        )


def test_another_kind_of_archive_is_named_as_such():
    with pytest.raises(InputError, match="not a table"):
        parse_answers(create_zip({"word/document.xml": "<document/>"}))
