import io
import json
import random
import zipfile
from dataclasses import replace

import pytest

from rhema.argument.stance import derive_stance_edges
from rhema.domain.essay import Component, Essay, Relation
from rhema.errors import Failure, InputError, RhemaError
from rhema.formats.graphs import read_graphs
from rhema.formats.graphs.aif import write_aif
from rhema.formats.graphs.argdown import write_argdown
from rhema.formats.graphs.brat import read_brat
from rhema.formats.graphs.brat_writer import write_brat
from rhema.formats.graphs.conll import read_conll
from rhema.formats.graphs.conll_writer import write_conll
from rhema.formats.graphs.dot import write_dot
from rhema.formats.graphs.microtext import read_microtexts
from rhema.formats.io.jsonl import write_records
from rhema.i18n import Message

WORDS = [
    "buses",
    "Straße",
    "don't",
    "😊",
    '"free"',
    "3.50",
    "#",
    "_",
    "O",
    "T1",
    "=2+2",
    "<b>",
    "a|b",
    "50%",
    "(x).",
]
GAPS = [" "] * 8 + ["", "  ", "\n", "\r\n", "\n\n", "\t", "\u00a0", "\u2028", " \x1b "]


def random_essay(seed):
    rng = random.Random(seed)
    text, components = rng.choice(["", "\n", "Title\n\n"]), []
    for n in range(rng.randrange(9)):
        span = "".join(rng.choice(WORDS) + rng.choice(GAPS) for _ in range(rng.randrange(5))) + rng.choice(
            WORDS
        )
        kind = rng.choice(["major_claim", "claim", "premise", "premise"] if n else ["claim"])
        stance = rng.choice(["support", "attack"]) if kind == "claim" else None
        components.append(Component(f"c{n + 1}", kind, len(text), len(text) + len(span), span, stance=stance))
        text += span + rng.choice(["", "."]) + rng.choice(GAPS)
    relations = derive_stance_edges(components)
    placed = [c for c in components if c.type != "premise"]
    for c in rng.sample(components, len(components)):
        if c.type == "premise":
            relations.append(Relation(c.id, rng.choice(placed).id, rng.choice(["support", "attack"])))
            placed.append(c)
    return Essay(
        f"essay{seed:03}", "en", text, tuple(components), tuple(sorted(relations, key=lambda r: r.source))
    )


ESSAYS = [random_essay(seed) for seed in range(150)]


def written(writer, essays, **options):
    stream = io.BytesIO()
    writer(essays, stream, **options)
    return stream.getvalue().decode()


def read(tmp_path, content, name="graphs"):
    (tmp_path / name).write_bytes(content.encode())
    return list(read_graphs(tmp_path / name, "en"))


def shape(essay):
    return [(c.type, c.text, c.stance) for c in essay.components], [
        (r.source, r.target, r.type) for r in essay.relations
    ]


def test_brat_round_trips(tmp_path):
    write_brat(ESSAYS, tmp_path)
    assert list(read_graphs(tmp_path, "en")) == ESSAYS
    assert "MajorClaim" in (tmp_path / "annotation.conf").read_text()


@pytest.mark.parametrize(
    ("writer", "options"),
    [(write_conll, {}), (write_conll, {"level": "paragraph"}), (write_aif, {}), (write_records, {})],
)
def test_files_round_trip(tmp_path, writer, options):
    assert read(tmp_path, written(writer, ESSAYS, **options)) == ESSAYS


@pytest.mark.parametrize("level", ["essay", "paragraph"])
def test_absolute_links_round_trip(tmp_path, level):
    (tmp_path / "x").write_bytes(written(write_conll, ESSAYS, level=level, absolute=True).encode())
    for old, new in zip(ESSAYS, read_conll(tmp_path / "x", "en", level), strict=True):
        assert new.relations == old.relations
        assert ["".join(c.text.split()) for c in new.components] == [
            "".join(c.text.replace("\x1b", "").split()) for c in old.components
        ]


TEXT = 'Fares must go.\n"Free" buses cut\ntraffic. Few drive then.'
ANN = (
    "T1\tMajorClaim 0 13\tFares must go\n"
    'T2\tClaim 15 31;32 39\t"Free" buses cut traffic\n'
    "A1\tStance T2 For\n"
    "T3\tPremise 41 55\tFew drive then\n"
    "R1\tsupports Arg1:T3 Arg2:T2\n"
)
SHAPE = (
    [
        ("major_claim", "Fares must go", None),
        ("claim", '"Free" buses cut\ntraffic', "support"),
        ("premise", "Few drive then", None),
    ],
    [("c2", "c1", "support"), ("c3", "c2", "support")],
)


def brat(folder, ann, text=TEXT):
    (folder / "ann.txt").write_bytes(text.encode())
    (folder / "ann.ann").write_bytes(ann.encode())
    return next(read_brat(folder))


@pytest.mark.parametrize(
    ("ann", "text"),
    [
        (ANN, TEXT),
        ("\ufeff" + ANN, "\ufeff" + TEXT),
        (
            ANN.replace("0 13", "1 14").replace("15 31;32 39", "16 32;33 40").replace("41 55", "42 56"),
            "\ufeff" + TEXT,
        ),
        (ANN.replace("\n", "\r\n"), TEXT.replace("\n", "\r\n")),
        (ANN.replace("\n", "\t\n\n"), TEXT),
        (ANN + "#1\tAnnotatorNotes T1\tToo blunt?\nA2\tCertainty T1 High\n", TEXT),
        (ANN.replace("31;32 ", ""), TEXT),
        (ANN.replace("31;32 ", "").replace("cut traffic", "cut\ntraffic"), TEXT),
        (ANN.replace('31;32 39\t"Free" buses cut', '21;32 39\t"Free"'), TEXT),
        (ANN.replace("MajorClaim", "major_claim").replace("supports", "Support").replace("For", "for"), TEXT),
        ("".join(reversed(ANN.splitlines(keepends=True))), TEXT),
    ],
)
def test_brat_as_it_is_really_saved(tmp_path, ann, text):
    essay = brat(tmp_path, ann, text)
    assert (essay.id, essay.language, essay.text, shape(essay)) == ("ann", "en", TEXT, SHAPE)


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("41 55", "43 57", "ann.ann, line 4: the offsets 43 57 do not match the text"),
        (
            "Premise",
            "Evidence",
            "ann.ann, line 4: the label 'Evidence' is none of MajorClaim, Claim, Premise",
        ),
        ("Arg2:T2", "Arg2:T9", "ann.ann, line 5: there is no span T9"),
        ("T3\t", "T1\t", "ann.ann, line 4: T1 is defined twice"),
    ],
)
def test_a_bad_brat_file_is_named_and_costs_no_other(tmp_path, old, new, error):
    write_brat(ESSAYS[:1], tmp_path)
    assert brat(tmp_path, ANN.replace(old, new)) == Failure("ann", error)
    assert list(read_brat(tmp_path, "en"))[1:] == ESSAYS[:1]


def test_explicit_edges_and_several_parents_are_kept(tmp_path):
    essay = brat(
        tmp_path,
        ANN.replace("A1\tStance T2 For", "R2\tattacks Arg1:T2 Arg2:T1\nR3\tsupports Arg1:T3 Arg2:T1"),
    )
    assert shape(essay)[1] == [("c2", "c1", "attack"), ("c3", "c1", "support"), ("c3", "c2", "support")]
    assert essay.components[1].stance == "attack"
    write_brat([essay], tmp_path / "again")
    assert list(read_brat(tmp_path / "again")) == [essay]
    with pytest.raises(RhemaError, check=lambda error: error.code == "graph.conll_several_parents"):
        written(write_conll, [essay])


def test_brat_names_are_safe_and_distinct_and_no_file_is_replaced(tmp_path):
    (tmp_path / "ann.txt").write_text("the original")
    ids = ["ann", "Ann", "ann-2", "../up", "NUL", "", ".hidden", "x" * 300]
    write_brat([replace(ESSAYS[1], id=id) for id in ids], tmp_path)
    names = {"ann-2", "Ann-3", "ann-2-2", "_up", "_NUL", "essay", "hidden", "x" * 200}
    assert {essay.id for essay in read_brat(tmp_path, "en")} == names
    assert (tmp_path / "ann.txt").read_text() == "the original"
    with pytest.raises(RhemaError, check=lambda error: error.code == "graph.annotations_exist"):
        write_brat(ESSAYS[:1], tmp_path)


def rows(*blocks):
    """Three-column CoNLL from blocks of `word/tag` pairs. An empty block is one more empty line."""
    pairs = [[(*pair.split("/"), "O")[:2] for pair in block.split()] for block in blocks]
    return "".join(
        "".join(f"{n}\t{w}\t{tag}\n" for n, (w, tag) in enumerate(block, 1)) + "\n" for block in pairs
    )


@pytest.mark.parametrize("link", ["-1", "1"])
@pytest.mark.parametrize("gap", [[], [""]])
def test_conll_paragraphs_are_joined_into_essays(tmp_path, link, gap):
    body = f"Roads/B-Claim:Against wear/I-Claim:Against , tolls/B-Premise:{link}:Attack"
    essay = ["On fares", "Drop/B-MajorClaim them/I-MajorClaim .", body, *gap]
    first, second = read(tmp_path, rows(*essay, *essay))
    assert (first.id, second.id, first.text) == ("1", "2", "On fares\n\nDrop them.\n\nRoads wear, tolls")
    assert shape(first)[1] == shape(second)[1] == [("c2", "c1", "attack"), ("c3", "c2", "attack")]


def test_a_stray_empty_line_does_not_join_whole_essays(tmp_path):
    essay = "Drop/B-MajorClaim fares/I-MajorClaim"
    assert len(read(tmp_path, "\n" + rows(essay, essay, "", essay, essay, "", ""))) == 4
    assert len(read(tmp_path, rows(essay, "", essay))) == 2


def test_conll_component_tags_alone(tmp_path):
    (essay,) = read(tmp_path, "Also_de\tI-Claim\nBusse_de\tB-Claim\nfahren_de\tI-Claim\n._de\tO\n")
    assert (essay.text, shape(essay)) == ("Also Busse fahren.", ([("claim", "Busse fahren", None)], []))


def test_a_bad_conll_line_costs_only_its_essay(tmp_path):
    bad, good = read(
        tmp_path, rows("Go/B-MajorClaim now/B-PER", "Go/B-MajorClaim so/B-Premise:7:Support"), "x.dat"
    )
    assert bad.error.parameters["cause"] == Message("graph.invalid_conll_line", line=2)
    assert (len(good.components), good.relations) == (2, ())
    with pytest.raises(InputError, check=lambda error: error.code == "graph.no_conll_lines"):
        read(tmp_path, "Just an essay.\n")


def test_microtext_undercuts_and_additions(tmp_path):
    units = [
        "Ponds cost money,",
        "but ours is paid for",
        "and needs no care.",
        "We should dig it!",
        "Frogs need it.",
    ]
    edges = [("1", "a4", "reb"), ("2", "c1", "und"), ("3", "c2", "add"), ("5", "a4", "sup")]
    xml = "".join(
        f'<edu id="e{n}">{unit}</edu><adu id="a{n}"/><edge id="s{n}" src="e{n}" trg="a{n}" type="seg"/>'
        for n, unit in enumerate(units, 1)
    ) + "".join(f'<edge id="c{n}" src="a{n}" trg="{to}" type="{kind}"/>' for n, to, kind in edges)
    path = tmp_path / "pond.xml"
    path.write_text(f"<arggraph>{xml}</arggraph>")
    (essay,) = read_microtexts(path)
    assert (essay.id, essay.text) == ("pond", " ".join(units))
    assert shape(essay) == (
        [
            ("claim", "Ponds cost money", "attack"),
            ("premise", "but ours is paid for", None),
            ("premise", "and needs no care", None),
            ("major_claim", "We should dig it", None),
            ("claim", "Frogs need it", "support"),
        ],
        [("c1", "c4", "attack"), ("c2", "c1", "attack"), ("c3", "c1", "attack"), ("c5", "c4", "support")],
    )
    path.write_text(f"<arggraph>{xml.replace('c2', 'c3', 1)}</arggraph>")
    assert next(read_microtexts(path)).code == "graph.invalid_microtext"


def test_another_programs_aif(tmp_path):
    nodes = [
        ("Dig a pond", "I"),
        ("Frogs need it", "I"),
        ("They have one", "I"),
        ("", "RA"),
        ("", "CA"),
        ("Sam: hi", "L"),
    ]
    graph = {
        "nodes": [{"nodeID": n, "text": text, "type": kind} for n, (text, kind) in enumerate(nodes)],
        "edges": [{"fromID": a, "toID": b} for a, b in [(1, 3), (3, 0), (2, 4), (4, 3), (5, 0)]],
    }
    for document in graph, {"AIF": graph}:
        (essay,) = read(tmp_path, json.dumps(document, indent=1))
        assert shape(essay) == (
            [
                ("major_claim", "Dig a pond", None),
                ("claim", "Frogs need it", "support"),
                ("premise", "They have one", None),
            ],
            [("c2", "c1", "support"), ("c3", "c2", "attack")],
        )


def test_a_zip_is_read_like_the_folder_in_it(tmp_path):
    write_brat(ESSAYS[:3], tmp_path / "brat")
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        for path in (tmp_path / "brat").iterdir():
            archive.write(path, f"Corpus/{path.name}")
            archive.writestr(f"__MACOSX/Corpus/._{path.name}", "x")
        archive.writestr("Other/essay000.ann", ANN)
    assert list(read_graphs(tmp_path / "corpus.zip", "en")) == [
        *ESSAYS[:3],
        Failure("essay000", "essay000.ann: its text, essay000.txt, is missing"),
    ]


def test_files_of_several_formats_are_one_corpus(tmp_path):
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        archive.writestr("a.json", written(write_aif, ESSAYS[:2]))
        archive.writestr("b.json", '{"nodeID": ')
        archive.writestr("dev.conll", "Go\tB-Claim\n")
        archive.writestr("test.conll", "Stop\tB-Claim\n")
    items = list(read_graphs(tmp_path / "corpus.zip", "en"))
    assert items[:2] == ESSAYS[:2]
    assert [(item.id, type(item)) for item in items[2:]] == [
        ("b", Failure),
        ("dev:1", Essay),
        ("test:1", Essay),
    ]


def test_failures_leave_the_essays_around_them_as_they_were(tmp_path):
    failure = Failure("a\tO\n1\tb\tO", "it failed\tO")
    results = [failure, ESSAYS[1], failure, ESSAYS[2]]
    assert read(tmp_path, written(write_aif, results)) == results
    assert read(tmp_path, written(write_conll, results)) == ESSAYS[1:3]


def test_a_bad_json_line_costs_only_itself(tmp_path):
    claim = {"type": "claim", "start": 0, "end": 4}
    records = [
        {"text": "Walk on", "components": [claim]},
        {"text": "Go", "components": [claim]},
        {"text": "Walk on", "components": [{**claim, "text": "Ride"}]},
        {
            "text": "Walk on",
            "components": [claim],
            "relations": [{"source": "c1", "target": "c9", "type": "attack"}],
        },
        {"text": "Walk on"},
    ]
    good, *bad = read(tmp_path, written(write_records, records))
    assert shape(good) == ([("claim", "Walk", None)], [])
    assert [failure.error.parameters["line"] for failure in bad] == [2, 3, 4, 5]


def hostile():
    text = 'Use <b> & *x* #tag [c]: // {a: 1} :heart:\n\n+ "\\N"'
    components = (Component("c1", "major_claim", 0, len(text), text), Component("c2", "claim", 0, 3, "Use"))
    return Essay("a_b", "en", text, components, (Relation("c2", "c1", "attack"),))


def test_argdown_keeps_text_as_text():
    assert written(write_argdown, [hostile()]).splitlines() == [
        r"# a\_b",
        "",
        r'[Thesis 1.1]: Use \<b\> & \*x\* \#tag \[c\]: \/\/ \{a: 1\} \:heart: + "\\N"',
        "  - [Claim 1.2]: Use",
        "",
    ]


def test_dot_keeps_text_as_text():
    dot = written(write_dot, [hostile(), hostile()])
    assert r'e2c1 [label="Use <b> &amp; *x* #tag [c]: // {a: 1}\n:heart: + \"\\N\"",' in dot
    assert 'e2c2 -> e2c1 [color="#cf222e", style=dashed' in dot


@pytest.mark.parametrize("writer", [write_conll, write_aif, write_argdown, write_dot])
def test_no_control_character_reaches_a_terminal(writer):
    assert any("\x1b" in c.text for essay in ESSAYS for c in essay.components)
    assert "\x1b" not in written(writer, ESSAYS)


@pytest.mark.parametrize(("folder", "counts"), [("aae-v1", (90, 1552, 1473)), ("aae-v2", (402, 6089, 5338))])
def test_the_essay_corpora_load_whole(corpora, folder, counts):
    essays = list(read_graphs(corpora / "essays" / folder, "en"))
    assert (
        len(essays),
        sum(len(e.components) for e in essays),
        sum(len(e.relations) for e in essays),
    ) == counts


def test_the_peer_reviews_load_from_their_zip(corpora):
    essays = list(read_graphs(corpora / "essays/peer-reviews-de/Corpus.zip", "de"))
    assert [type(essay) for essay in essays] == [Essay] * 1000
