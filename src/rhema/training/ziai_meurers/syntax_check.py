"""How well the derived topological fields and parent constituents match the gold set of Ortmann (2020)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rhema.focus.classic.chunks import CLAUSE, parents
from rhema.focus.classic.fields import OUTSIDE, Field, fields, nearest_fields
from rhema.formats.files import read_text
from rhema.linguistics.cache import parse_cached

#: The rules were written with the first two files in view, and without the other two.
PARTS = {"development": ("wikipedia", "sermononline"), "test": ("novelette", "opensubtitles")}
_CHUNKS = {"NC": "NP", "PC": "PP", "AC": "AP", "ADVC": "ADVP"}

Sentence = list[dict[str, str]]


@dataclass(frozen=True)
class SyntaxScores:
    sentences: int
    #: Over words, punctuation aside: the innermost field, which is what the classifier sees.
    nearest_field: float
    #: Over fields at every depth, with the same name and the same first and last word.
    field_f1: float
    parent: float


def check_syntax(folder: Path, names: Sequence[str]) -> SyntaxScores:
    """Parse the gold sentences in their own tokens, and score what is derived from the parse."""
    gold = [sentence for name in names for sentence in _read(folder / f"{name}.conllup")]
    docs = parse_cached([tuple(row["FORM"] for row in rows) for rows in gold], "de", one_sentence=True)
    words = nearest = parent = shared = spans = 0
    for rows, doc in zip(gold, docs, strict=True):
        for row, field, node in zip(rows, nearest_fields(doc), parents(doc), strict=True):
            if not row["XPOS"].startswith("$"):
                words += 1
                nearest += field == row["TOPF"].rpartition("-")[2]
                # The gold set has no verb chunks, and marks a chunk that another interrupts with an s.
                wanted = _CHUNKS.get(row["CHUNK"].rpartition("-")[2].removeprefix("s"), CLAUSE)
                parent += wanted == (CLAUSE if node == "VP" else node)
        true, found = _gold_fields(rows), set(fields(doc))
        shared, spans = shared + len(true & found), spans + len(true) + len(found)
    return SyntaxScores(len(gold), nearest / words, 2 * shared / spans, parent / words)


def _read(file: Path) -> Iterator[Sentence]:
    text = read_text(file).replace("\r\n", "\n")
    columns = text.partition("\n")[0].partition("=")[2].split()
    for block in text.split("\n\n"):
        lines = [line for line in block.split("\n") if line and not line.startswith("#")]
        if lines:
            yield [dict(zip(columns, line.split("\t"), strict=True)) for line in lines]


def _gold_fields(rows: Sentence) -> set[Field]:
    """Read stacked BIO tags, of which the first is outermost."""
    found: list[tuple[str, list[int]]] = []
    open_at: dict[int, list[int]] = {}
    for index, row in enumerate(rows):
        for depth, tag in enumerate(row["TOPF"].split("|") if row["TOPF"] != OUTSIDE else ()):
            if tag.startswith("B-") or depth not in open_at:
                open_at[depth] = []
                found.append((tag[2:], open_at[depth]))
            if not row["XPOS"].startswith("$"):
                open_at[depth].append(index)
    return {Field(name, words[0], words[-1] + 1) for name, words in found if words}
