"""The text of single documents. Those under data/documents were saved by LibreOffice."""

import io
import random
import zipfile
import zlib
from pathlib import Path

import pypdfium2 as pdfium
import pytest

from rhema.errors import Failure
from rhema.formats.essays.reader import read_essays, read_upload

DOCUMENTS = Path(__file__).parents[1] / "data/documents"
ENGLISH = (DOCUMENTS / "english.txt").read_text("utf-8").strip()
GERMAN = (DOCUMENTS / "german.txt").read_text("utf-8").strip()


def read_text(name, data):
    (document,) = read_upload(name, data.encode() if isinstance(data, str) else data)
    assert not isinstance(document, Failure), document
    return document.text


def get_error_code(name, data):
    (failure,) = read_upload(name, data)
    assert failure.id == name
    return failure.code


def create_zip(parts):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def create_docx(body, prolog="", part="word/document.xml"):
    return create_zip(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": f'<R><Relationship Type="x/officeDocument" Target="/{part}"/></R>',
            part: f'{prolog}<document xmlns="urn:w"><body>{body}</body></document>',
        }
    )


def create_run(text):
    return f"<r><t>{text}</t></r>"


UP, ONE, X = "<r><rPr><vertAlign val='superscript'/></rPr><t>", create_run("1"), create_run("x")


def create_page(content, page_entries="", *more_objects):
    """Create a one-page PDF from a content stream. `more_objects` are numbered from 6."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Count 1/Kids[5 0 R]>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Times-Roman/Encoding/WinAnsiEncoding>>",
        create_stream(content),
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>"
        f"/XObject<</X 6 0 R>>>>/Contents 4 0 R{page_entries}>>",
    ]
    return serialize_pdf([*objects, *more_objects])


def create_stream(content, entries=""):
    return f"<</Length {len(content)}{entries}>>stream\n{content}\nendstream"


def serialize_pdf(objects):
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def draw_text(x, y, text, size=12):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


def create_pdf(*pages):
    """Make a PDF of pages of lines, None leaving a line empty. In its font, \\256 is fi and \\257 is fl."""
    objects = ["<</Type/Catalog/Pages 2 0 R>>", "", "<</Type/Font/Subtype/Type1/BaseFont/Times-Roman>>"]
    for lines in pages:
        shown = "".join(f"({line or ''}) Tj T* " for line in lines)
        content = f"BT /F 12 Tf 14 TL 72 700 Td {shown}ET"
        objects.append(create_stream(content))
        objects.append(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]"
            f"/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects)} 0 R>>"
        )
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"
    return serialize_pdf(objects)


def create_scan(*pages):
    """Put a picture over the whole of the last page."""
    document = pdfium.PdfDocument(create_pdf(*pages))
    page = document[len(pages) - 1]
    image = pdfium.PdfImage.new(document)
    image.set_bitmap(pdfium.PdfBitmap.new_native(8, 8, pdfium.raw.FPDFBitmap_BGR))
    image.set_matrix(pdfium.PdfMatrix().scale(595, 842))
    page.insert_obj(image)
    page.gen_content()
    data = io.BytesIO()
    document.save(data)
    return data.getvalue()


@pytest.mark.parametrize("name", ["tracked.docx", "tracked.odt"])
def test_tracked_changes_are_accepted_and_notes_omitted(name):
    (document,) = read_essays([DOCUMENTS / name])
    assert document.text.split("\n\n") == [
        "Uniforms",
        "Uniforms do not help. See the survey for figures 😊.",
        "They cost a lot:",
        "A text box.",
        "shirts",
        "shoes",
        "Sincerely,\nSam",
    ]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            f"<p><moveFrom>{ONE}</moveFrom>{X}<moveTo>{ONE}</moveTo></p>",
            "x1",
        ),
        (f"<p><pPr><rPr><del/></rPr></pPr>{create_run('A ')}</p><p>{create_run('B')}</p>", "A B"),
        (
            f"<p>{create_run('A ')}<fldSimple instr='CITATION'>{create_run('(Lee)')}</fldSimple></p>",
            "A (Lee)",
        ),
        (f"<p><r><instrText>HYPERLINK x</instrText></r>{create_run('link')}</p>", "link"),
        (f"<sdt><sdtContent><p><smartTag>{create_run('A')}</smartTag></p></sdtContent></sdt>", "A"),
        (f"<p>{create_run('A')}<r><rPr><vanish/></rPr><t>hidden</t></r></p>", "A"),
        ("<p><r><rPr><vanish val='0'/></rPr><t>shown</t></r></p>", "shown"),
        ("<p><r><t>e</t><noBreakHyphen/><t>mail</t><br type='page'/><t>B</t></r></p>", "e-mail\nB"),
        (f"<p>{create_run('A')}</p><p/><p/><tbl><tr><tc><p>{create_run('B')}</p></tc></tr></tbl>", "A\n\nB"),
        (f"<p>{create_run('10')}{UP}-</t></r>{UP}3</t></r></p>", "10⁻³"),
        (f"<p>{create_run('2')}{UP}n</t></r>{UP}+k</t></r></p>", "2^(n+k)"),
        ("<p><r><rPr><dstrike/></rPr><t>A</t></r><r><rPr><strike val='false'/></rPr><t>B</t></r></p>", "B"),
        (
            "<p><r><rPr><rFonts ascii='Symbol'/></rPr><sym font='Symbol' char='F0B3'/><t>m</t></r></p>",
            "≥μ",
        ),
        (
            f"<p>{create_run('2')}<oMath><f><num>{ONE}</num><den>{create_run('x+1')}</den></f></oMath></p>",
            "2 1/(x+1)",
        ),
        (
            f"<p><oMath><rad><e><sSup><e>{X}</e><sup>{ONE}</sup></sSup></e></rad></oMath></p>",
            "√x¹",
        ),
        (f"<p><oMath><d><dPr><begChr val='['/></dPr><e>{ONE}</e></d></oMath></p>", "[1)"),
    ],
)
def test_word_markup(body, text):
    assert read_text("a.docx", create_docx(body)) == text


def test_main_part_is_found_by_its_relationship():
    assert read_text("a.docx", create_docx(f"<p>{create_run('A')}</p>", part="word/document2.xml")) == "A"


@pytest.mark.parametrize("name", ["spaced.pdf", "indented.pdf", "columns.pdf", "tight.pdf"])
def test_a_pdf_gives_the_paragraphs_as_written(name):
    """These have page numbers, a running head, double spacing, two columns, and no gaps at all."""
    assert next(read_essays([DOCUMENTS / name])).text == ENGLISH


def test_a_justified_and_hyphenated_pdf():
    assert next(read_essays([DOCUMENTS / "justified.pdf"])).text == f"Klasse 9b, Erörterung\n\n{GERMAN}"


def test_ligatures_hyphens_and_page_numbers():
    data = create_pdf(
        [
            r"The \256rst reason is that uniforms in\257uence the environ-",
            "ment of a school, and that they harm our fragile self-",
            "esteem. Some pupils told us in the survey that they",
            None,
            "- 1 -",
        ],
        [
            "feel worse.",
            None,
            "Wir kennen inzwischen nun auch wirklich alle die Vor-",
            "und Nachteile, die man heute mit dem neuen Online-",
            "Unterricht hat.",
            None,
            "- 2 -",
        ],
    )
    assert read_text("a.pdf", data).split("\n\n") == [
        "The first reason is that uniforms influence the environment of a school, and that they harm our"
        " fragile self-esteem. Some pupils told us in the survey that they feel worse.",
        "Wir kennen inzwischen nun auch wirklich alle die Vor- und Nachteile, die man heute mit dem neuen"
        " Online-Unterricht hat.",
    ]


def test_a_pdf_without_capitals_or_full_stops_keeps_its_paragraphs():
    data = create_pdf(["i think cars are", "bad for us", None, "they are loud and", "they smell"])
    assert read_text("a.pdf", data) == "i think cars are bad for us\n\nthey are loud and they smell"


def test_lines_that_start_alike_on_two_pages_are_not_a_header():
    first = ["Reason 1", None, "Cars are loud, day and night."]
    second = ["Reason 2", None, "Cars are dirty, and so are the roads that they need."]
    assert read_text("a.pdf", create_pdf(first, second)).split("\n\n") == [*first[::2], *second[::2]]


@pytest.mark.parametrize(
    "pages", [[[]], [["Scanned with an app"]], [["A typed first page."], []]], ids=["bare", "stamped", "half"]
)
def test_a_scan_is_unreadable(pages):
    assert get_error_code("a.pdf", create_scan(*pages)) == "document.scanned_page"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.docx", create_docx("<p><r><drawing><blip/></drawing></r></p>")),
        ("a.html", b"<p><img src='x.jpg'></p>"),
    ],
)
def test_a_photo_in_a_document_is_unreadable(name, data):
    assert get_error_code(name, data) == "document.picture"


@pytest.mark.parametrize(
    ("page", "text"),
    [
        (
            "<title>T</title><style>p{}</style><h1>Cars</h1><p>Ban\n <b>th</b>em.<p>Now",
            "Cars\n\nBan them.\n\nNow",
        ),
        ("A&nbsp;&amp; B<br><br>1 &lt; 2<br>C<script>if (a<b) x()</script>", "A & B\n\n1 < 2\nC"),
        ("<p>We do <ins>not </ins><del>really </del>agree.<!-- no --></p>", "We do not agree."),
        ("<p>A<del>x</p><p>B</p><ul><li>C<li>D</ul>", "A\n\nB\n\nC\n\nD"),
        ("<pre>A\n\nB</pre>", "A\n\nB"),
        ("<div>" * 5000 + "deep", "deep"),
        ("<meta charset='latin-1'><![odd]><del><p>A</p><p>B</p></del>Größe 😊", "Größe 😊"),
        ("10<sup>3</sup> H<sub>2</sub>O 2<sup>2<sup>n</sup></sup> 1<sup>st</sup>", "10³ H₂O 2^(2ⁿ) 1st"),
        ("<s>1</s><strike>2</strike><b style='Text-Decoration: line-through'>3</b><i hidden>4</i>5", "5"),
        ("<style>.c1{vertical-align:super}</style>10<span class='c0 c1'><sup>x</sup></span>", "10^x"),
        ("<img class='equation_image' alt='LaTeX: 10^3'><span class='hidden-readable'>10 3</span>", "10^3"),
        (
            "<math><mfrac><msup><mi>x</mi><mn>2</mn></msup><mrow><mn>2</mn><mi>a</mi></mrow></mfrac></math>",
            "x²/(2a)",
        ),
        ("<font face='Symbol'>D</font>T <img class='icon emoticon' src='smile'>", "ΔT"),
    ],
    ids=range(13),
)
def test_html(page, text):
    assert read_text("a.html", page) == text


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("# Cars\nBan **all** [cars](http://example.org).", "Cars\n\nBan all cars."),
        ("Schüler*innen und Lehrer*innen *alle*", "Schüler*innen und Lehrer*innen alle"),
        ("Ab der\n1. Klasse\n\n\tgilt <script> _das_.", "Ab der\n1. Klasse\n\ngilt <script> das."),
    ],
)
def test_markdown(source, text):
    assert read_text("a.md", source) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["€", "°C ²", "Größe\r\n\r\n„Ja“ – it’s so.\r\n", "a\x1b[2Jb", GERMAN], ids=range(5)
)
def test_plain_text_is_returned_unchanged(text, encoding):
    assert read_text("a.txt", text.encode(encoding)) == text


def test_cp1252_with_valid_utf_8_sequences_is_unchanged():
    text = " ".join(f"a{letter}{sign} b" for letter in "ßäöüéÄÖÜÉ" for sign in "“”’‘«»…–— \xa0")
    assert read_text("a.txt", text.encode("cp1252")) == text


@pytest.mark.parametrize(("unit", "times"), [(b" ", 2_000), (b"q Q ", 25)], ids=["memory", "time"])
def test_pdf_memory_and_time_limits(unit, times):
    compressor = zlib.compressobj()
    start, more = (compressor.compress(unit * 10**6) + compressor.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    content = zlib.compress(start + more * times)
    head, _, tail = create_pdf([]).partition(b"<</Length")
    stream = b"<</Filter[/FlateDecode/FlateDecode]/Length %d>>stream\n%s\n" % (len(content), content)
    data = head + stream + tail[tail.index(b"endstream") :]
    assert len(data) < 10_000 and get_error_code("a.pdf", data) in ("file.unpacks_too_large", "file.timeout")


def test_worker_does_not_import_from_the_working_directory(tmp_path, monkeypatch):
    (tmp_path / "json.py").write_text("raise SystemExit(3)")
    monkeypatch.chdir(tmp_path)
    assert read_text("a.pdf", create_pdf(["Ban cars."])) == "Ban cars."


@pytest.mark.parametrize("name", ["a.DOCX", "a.doc", "a.pdf", "a.txt", "a", "a.docx.zip"])
def test_the_content_decides_the_format(name):
    assert read_text(name, create_docx(f"<p>{create_run('A')}</p>")) == "A"


@pytest.mark.parametrize(
    ("name", "data", "code"),
    [
        ("a.docx", b"", "essay_file.empty"),
        ("a.txt", b"\xef\xbb\xbf \r\n", "document.blank"),
        ("a.docx", create_docx("<p/>"), "document.blank"),
        ("a.docx", create_docx("<p><r><OLEObject ProgID='Equation.3'/></r></p>"), "document.legacy_equation"),
        ("a.html", b"<p>See <a href='@@PLUGINFILE@@/a.pdf'>my essay</a></p>", "document.attachment"),
        ("a.docx", create_docx("<p/>")[:-40], "file.damaged"),
        ("a.docx", create_docx("<p>"), "file.invalid_xml"),
        (
            "a.docx",
            create_docx(f"<p>{create_run('&a;')}</p>", '<!DOCTYPE d [<!ENTITY a "b">]>'),
            "file.xml_entities",
        ),
        ("a.docx", create_docx("<p>" * 5000 + "</p>" * 5000), "document.too_deep"),
        ("a.docx", create_docx("<p/>" * 2_600_000), "document.too_much_markup"),
        ("a.docx", create_docx("<altChunk/>"), "document.embedded_format"),
        (
            "a.odp",
            create_zip({"mimetype": "", "content.xml": "<d><body><presentation/></body></d>"}),
            "document.not_text_document",
        ),
        ("a.doc", b"\xd0\xcf\x11\xe0" + bytes(600), "essay_file.old_office"),
        ("a.txt", b"{\\rtf1 Hello}", "essay_file.unsupported_format"),
        ("a.pages", create_zip({"Index/Document.iwa": "x"}), "essay_file.unsupported_format"),
        ("a.jpg", b"\xff\xd8\xff", "essay_file.unsupported_format"),
        ("a.txt", bytes(100), "essay_file.not_text"),
        ("a.txt", b"a " * 500_001, "file.too_large"),
        ("a.docx", create_docx(f"<p>{create_run('a ' * 250_001)}</p>"), "document.too_long"),
        ("a.html", b"<p>" + b"word<br>" * 125_001, "document.too_long"),
        ("a.md", b"[" * 900_000, "document.too_much_markdown"),
        (
            "a.odt",
            create_zip({"mimetype": "", "META-INF/manifest.xml": "<m><f><encryption-data/></f></m>"}),
            "file.password",
        ),
        ("a.pdf", b"%PDF-1.4 cut", "file.damaged"),
        ("a.pdf", create_pdf([]), "document.blank"),
        ("a.pdf", create_pdf(*[["A"]] * 201), "document.too_many_pages"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_file_error_codes(name, data, code):
    assert get_error_code(name, data) == code


@pytest.mark.parametrize("name", ["tracked.docx", "tracked.odt", "spaced.pdf"])
def test_a_damaged_file_is_read_or_reported(name):
    rng = random.Random(name)
    for _ in range(8 if name.endswith(".pdf") else 60):
        data = bytearray((DOCUMENTS / name).read_bytes())
        for _ in range(3):  # Both formats keep their index at the end.
            data[rng.choice([rng.randrange(len(data)), -rng.randrange(1, 900)])] = rng.randrange(256)
        assert [item.id for item in read_upload(name, bytes(data))] == [name]


@pytest.mark.parametrize("suffix", ["docx", "odt", "pdf"])
def test_scripts_symbols_and_strikethrough(suffix):
    assert " ".join(next(read_essays([DOCUMENTS / f"formatting.{suffix}"])).text.split()) == (
        "In the 21st century cars emit 10⁶ tonnes of CO₂, which is too much."
        " Dust of ≥ 10⁻³ μm harms all of us."
    )


def test_open_document_equation():
    frame = "<frame><object href='./Object 1'/><image/></frame>"
    parts = {
        "mimetype": "",
        "content.xml": f"<d><body><text><p>Add {frame} cup.</p></text></body></d>",
        "Object 1/content.xml": "<math><mfrac><mn>1</mn><mn>2</mn></mfrac><annotation>x</annotation></math>",
    }
    assert read_text("a.odt", create_zip(parts)) == "Add 1/2 cup."


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("maths.docx", "Cars emit 10⁶ tonnes and 1/2 of us drive → daily."),
        ("loose-accents.pdf", "Schüler sollten später anfangen, weil müde Köpfe schlechter lernen."),
        ("drawn-late.pdf", "between the cars.\n\nSecond, bicycles are cheap"),
    ],
)
def test_displayed_text_is_read(name, expected):
    assert expected in next(read_essays([DOCUMENTS / "cases" / name])).text


@pytest.mark.parametrize(
    ("name", "code"), [("half-scanned.pdf", "document.scanned_page"), ("photo.docx", "document.picture")]
)
def test_partly_typed_essay_fails(name, code):
    assert next(read_essays([DOCUMENTS / "cases" / name])).code == code


def test_form_field_is_the_essay():
    notes = []
    (document,) = read_upload("a.pdf", (DOCUMENTS / "cases/form-field.pdf").read_bytes(), notes=notes)
    assert document.text.startswith("School should start later. Teenagers")
    assert [note.parameters["cause"].code for note in notes] == ["document.form_text_skipped"]


PIXEL = "BI /W 1 /H 1 /BPC 8 /CS /G ID a EI"
SENTENCE = "Cars are loud and dirty, so the town should ban them from the centre."


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            create_page(draw_text(72, 700, "M") + draw_text(84, 700, r"\250") + draw_text(82.7, 700, "ude")),
            "Müde",
        ),
        (
            create_page(
                draw_text(72, 700, "Add")
                + draw_text(98, 705, "1", 8)
                + draw_text(98, 696, "2", 8)
                + draw_text(106, 700, "cup.")
                + "98 702.8 4 0.4 re f"
            ),
            "Add 1/2 cup.",
        ),
        (create_page(draw_text(72, 700, r"It\264s x^2")), "It´s x^2"),
        (create_page(draw_text(300, 650, "B.") + draw_text(300, 700, "A.")), "A. B."),
        (
            create_page(
                "0 1 -1 0 595 0 cm " + draw_text(72, 500, "Ban") + draw_text(72, 486, "cars."), "/Rotate 90"
            ),
            "Ban cars.",
        ),
        (
            create_page(
                draw_text(72, 700, "Task."),
                "/Annots[<</Subtype/FreeText/Rect[72 500 400 600]/Contents(Mine.)>>]",
            ),
            "Task. Mine.",
        ),
        (
            create_page(
                draw_text(72, 700, "No") + draw_text(100, 700, "cars."),
                "/Annots[<</Subtype/StrikeOut/Rect[71 697 88 711]/QuadPoints[71 711 88 711 71 697 88 697]>>]",
            ),
            "cars.",
        ),
        (
            create_page(
                f"q 595 0 0 842 0 0 cm {PIXEL} Q "
                + "".join(draw_text(72, 700 - 14 * i, SENTENCE) for i in range(9))
            ),
            " ".join([SENTENCE] * 9),
        ),
    ],
    ids=[
        "accent_first",
        "fraction",
        "typed_accent",
        "bottom_first",
        "rotated",
        "free_text",
        "strike_out",
        "background",
    ],
)
def test_pdf_page_content(page, expected):
    assert read_text("a.pdf", page).split() == expected.split()


@pytest.mark.parametrize(
    "page",
    [
        create_page(f"q 450 0 0 600 72 150 cm {PIXEL} Q " + draw_text(72, 40, SENTENCE)),
        create_page(
            "q 450 0 0 600 72 100 cm /X Do Q " + draw_text(72, 730, SENTENCE),
            "",
            create_stream(PIXEL, "/Subtype/Form/BBox[0 0 1 1]"),
        ),
        create_page(
            "".join(
                f"{72 + i} {100 + 2 * i} m "
                + f"{72 + i} {110 + 2 * i} l {80 + i} {100 + 2 * i} l " * 6
                + "S "
                for i in range(300)
            )
        ),
        create_page(draw_text(72, 730, SENTENCE), "/Annots[<</Subtype/Ink/Rect[72 100 520 700]>>]"),
    ],
    ids=["typed_footer", "scaled_form_object", "strokes", "ink"],
)
def test_unreadable_page_fails(page):
    assert get_error_code("a.pdf", page) == "document.scanned_page"


@pytest.mark.parametrize(
    ("height_cm", "word_count", "code"),
    [(9, 400, "document.pictures_skipped"), (9, 40, "document.picture"), (22, 400, "document.picture")],
)
def test_illustration_is_noted_and_possible_scan_fails(height_cm, word_count, code):
    picture = f"<inline><extent cx='5760000' cy='{360_000 * height_cm}'/><blip/></inline>"
    notes = []
    (result,) = read_upload(
        "a.docx", create_docx(f"<p>{create_run('so ' * word_count)}<r>{picture}</r></p>"), notes=notes
    )
    assert (result if isinstance(result, Failure) else notes[0].parameters["cause"]).code == code


def test_library_exception_fails_only_its_file(monkeypatch):
    monkeypatch.setattr("rhema.formats.documents.pdf.reflow_lines", lambda pages: pages[99])
    first, second = read_upload("a.zip", create_zip({"a.pdf": create_pdf(["A"]), "b.txt": "B"}))
    assert (first.code, second.text) == ("essay_file.unexpected_error", "B")


def test_encoding_note_and_override():
    notes, data = [], "Jörg".encode("mac_roman")
    assert next(read_upload("a.txt", data, notes=notes)).text == "Jšrg"
    assert next(read_upload("a.txt", data, encoding="mac_roman", notes=notes)).text == "Jörg"
    assert [note.parameters["cause"].parameters["word"] for note in notes] == ["Jšrg"]


@pytest.mark.parametrize("name", ["pasted", "pasted.txt"])
def test_text_with_a_tabbed_name_line_is_one_essay(name):
    text = f"Name:\tAnn Lee\nClass:\t9b\n\n{ENGLISH}"
    assert read_text(name, text) == text
