"""Readers of the corpora that the essay recipe uses."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from rhema.argument.parts import create_part, derive_parts, find_part_index
from rhema.argument.stance import derive_stance_edges
from rhema.domain.essay import Component, ComponentType, Essay, Part, PartType, Relation
from rhema.errors import Failure, InputError
from rhema.formats.graphs.brat import read_brat

_COMPONENT_TYPES: dict[str, ComponentType] = {
    "MajorClaim": "major_claim",
    "Claim": "claim",
    "Premise": "premise",
}
_CLOSING_PUNCTUATION = re.compile(r"[.,;:!?)]*")
_WORD_REST = re.compile(r"\w*")

type Record = dict[str, Any]
#: A paragraph's text and its component labels.
type LabelledParagraph = tuple[str, list[Record]]


def require_essays(items: Iterable[Essay | Failure]) -> list[Essay]:
    """Return the essays, or raise `InputError` for the first failure."""
    essays = []
    for item in items:
        if isinstance(item, Failure):
            raise InputError("essay_model.corpus_failure", id=item.id, cause=item.error)
        essays.append(item)
    return essays


def read_corpus_v2(root: Path) -> dict[str, list[Essay]]:
    """Return Eger's train, dev and test essays."""
    with (root / "v2_splits.tsv").open(encoding="utf-8") as file:
        splits = {row["essay"]: row["eger"] for row in csv.DictReader(file, delimiter="\t")}
    essays = require_essays(read_brat(root / "aae-v2" / "brat-project-final", "en"))
    return {
        name: [essay for essay in essays if splits[essay.id] == name] for name in ("train", "dev", "test")
    }


def read_paraphrases(root: Path, original_ids: set[str]) -> Iterator[Essay]:
    """Yield the paraphrases of the essays in `original_ids`. Their claims have no stance."""
    for record in _read_records(root / "aae-paraphrases" / "paraphrase_agent_100percent.jsonl"):
        if record["demo_id"] in original_ids:
            edges = {
                e["target"]: {"target": e["source"], "relation": e["label"].lower()} for e in record["edges"]
            }
            labels = [
                {
                    "id": node["id"],
                    "type": _COMPONENT_TYPES[node["label"]],
                    "start": span["from"],
                    "end": span["to"],
                }
                | (edges.get(node["id"], {}) if node["label"] == "Premise" else {})
                for node in record["nodes"]
                for span in node["anchors"][:1]
            ]
            yield _build_essay(record["id"], "en", record["input"], labels)


def read_persuade(root: Path, split: str) -> list[Essay]:
    """Return the essays of `split` with the parts that people marked, and no graph."""
    return [
        Essay(record["id"], "en", record["text"], parts=tuple(_snap_parts(record["text"], record["spans"])))
        for record in _read_records(root / "persuade-spans" / f"{split}.jsonl")
    ]


def add_persuade_graphs(root: Path, essays: Sequence[Essay]) -> list[Essay]:
    """Return those of `essays` that have a model-labelled graph, with that graph beside their parts."""
    labels = {
        record["id"]: record["components"] for record in _read_records(root / "persuade" / "labels.jsonl")
    }
    return [
        replace(_build_essay(e.id, "en", e.text, labels[e.id]), parts=e.parts)
        for e in essays
        if e.id in labels
    ]


def read_written_essays(path: Path, language: str) -> list[Essay]:
    """Read model-written texts, which have components, parts or neither."""
    return [
        replace(
            _build_essay(f"{path.stem}-{number}", language, record["text"], record.get("components", [])),
            parts=tuple(
                create_part(record["text"], p["type"], p["start"], p["end"]) for p in record.get("parts", [])
            ),
        )
        for number, record in enumerate(_read_records(path), 1)
        if record["language"] == language
    ]


def demote_concluding_claims(essay: Essay) -> Essay:
    """Make each claim in the conclusion a premise of the nearest major claim.

    In the labels of school essays, a conclusion sums up and makes no claim of its own.
    """
    parts = essay.parts or derive_parts(essay)
    theses = [component for component in essay.components if component.type == "major_claim"]
    edges = {}
    for claim in essay.components:
        index = find_part_index(parts, claim.start, claim.end)
        if theses and claim.type == "claim" and index is not None and parts[index].type == "conclusion":
            _, thesis_id = min((abs(thesis.start - claim.start), thesis.id) for thesis in theses)
            edges[claim.id] = Relation(claim.id, thesis_id, claim.stance or "support")
    return replace(
        essay,
        components=tuple(
            replace(c, type="premise", stance=None) if c.id in edges else c for c in essay.components
        ),
        relations=tuple(edges.get(relation.source, relation) for relation in essay.relations),
        parts=parts,
    )


def read_translations(path: Path, originals: Sequence[Essay]) -> Iterator[Essay]:
    """Yield the German essays, with the links and stances of their English `originals`.

    The file has paragraphs with component tags, and no essay boundaries. A run of paragraphs translates an
    essay if it has the same types, paragraph by paragraph. The few runs that match none get no links.
    """
    paragraphs = [_detokenize(block) for block in path.read_text(encoding="utf-8").strip().split("\n\n")]
    types = [[label["type"] for label in labels] for _, labels in paragraphs]
    shapes = [(essay, _get_types_by_line(essay)) for essay in originals]
    unmatched: list[list[LabelledParagraph]] = []
    index = 0
    while index < len(paragraphs):
        matches = [
            (essay, len(shape)) for essay, shape in shapes if types[index : index + len(shape)] == shape
        ]
        if matches:
            length = matches[0][1]
            candidates = [essay for essay, other_length in matches if other_length == length]
            yield _build_translation(f"{path.stem}-{index}", paragraphs[index : index + length], candidates)
            index += length
            continue
        if not unmatched or (not types[index] and len(paragraphs[index][0].split()) < 25):  # A title.
            unmatched.append([])
        unmatched[-1].append(paragraphs[index])
        index += 1
    yield from (
        _build_translation(f"{path.stem}-rest-{number}", run, []) for number, run in enumerate(unmatched)
    )


def _read_records(path: Path) -> list[Record]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def _build_essay(id: str, language: str, text: str, labels: Sequence[Record]) -> Essay:
    """Build a graph from labels with an id, type, start, end and, where known, a target and relation."""
    components, relations = [], []
    for label in sorted(labels, key=lambda label: label["start"]):
        component_id, component_type, start, end = (
            str(label["id"]),
            label["type"],
            label["start"],
            label["end"],
        )
        relation = label.get("relation")
        stance = relation if component_type == "claim" else None
        components.append(Component(component_id, component_type, start, end, text[start:end], stance=stance))
        if component_type != "claim" and relation and label.get("target") is not None:
            relations.append(Relation(component_id, str(label["target"]), relation))
    return Essay(id, language, text, tuple(components), (*relations, *derive_stance_edges(components)))


def _snap_parts(text: str, labels: Sequence[Record]) -> Iterator[Part]:
    """Move each edge that is inside a word to the word's nearer end, and past closing punctuation."""

    def snap_offset(offset: int) -> int:
        before = len(_match_prefix(_WORD_REST, text[max(0, offset - 30) : offset][::-1]))
        after = len(_match_prefix(_WORD_REST, text[offset : offset + 30]))
        offset += -before if before < after else after
        return offset + len(_match_prefix(_CLOSING_PUNCTUATION, text[offset : offset + 5]))

    previous_end = 0
    for label in sorted(labels, key=lambda label: label["start"]):
        start, end = max(previous_end, snap_offset(label["start"])), snap_offset(label["end"])
        part_type: PartType = label["type"].lower().replace("concluding statement", "conclusion")
        if text[start:end].strip():
            yield create_part(text, part_type, start, end)
            previous_end = end


def _match_prefix(pattern: re.Pattern[str], text: str) -> str:
    return match[0] if (match := pattern.match(text)) else ""


def _get_types_by_line(essay: Essay) -> list[list[str]]:
    lines = re.finditer(r"\S.*", essay.text)
    return [[c.type for c in essay.components if line.start() <= c.start < line.end()] for line in lines]


def _build_translation(id: str, paragraphs: list[LabelledParagraph], originals: list[Essay]) -> Essay:
    text, labels = "", []
    for paragraph, paragraph_labels in paragraphs:
        labels += [
            label | {"start": label["start"] + len(text), "end": label["end"] + len(text)}
            for label in paragraph_labels
        ]
        text += paragraph + "\n"
    essay = _build_essay(id, "de", text, [label | {"id": number} for number, label in enumerate(labels)])
    if not originals:
        return essay

    def pair_components(original: Essay) -> Iterator[tuple[Component, Component]]:
        return zip(essay.components, original.components, strict=True)

    original = min(
        originals, key=lambda o: sum(abs(len(de.text) - len(en.text)) for de, en in pair_components(o))
    )
    components = tuple(replace(de, id=en.id, stance=en.stance) for de, en in pair_components(original))
    return replace(essay, components=components, relations=original.relations)


def _detokenize(block: str) -> LabelledParagraph:
    rows = [line.split("\t") for line in block.strip().split("\n")]
    text, tokens, is_attached, component_number = "", [], True, 0
    for token, tag in ((row[0].removesuffix("_de"), row[1]) for row in rows):
        is_closing = token in tuple(".,;:!?)“-/%") or (token == '"' and text.count('"') % 2)
        is_attached = is_attached and not (text.endswith("-") and token in ("und", "oder"))
        text += ("" if is_attached or is_closing else " ") + token
        is_attached = token in tuple("(„-/") or (token == '"' and not is_closing)
        component_number += tag.startswith("B-")
        tokens.append(((component_number, tag[2:]), len(text) - len(token), len(text)))
    runs = [(tag, list(run)) for (_, tag), run in groupby(tokens, key=lambda token: token[0]) if tag]
    return text, [{"type": _COMPONENT_TYPES[tag], "start": run[0][1], "end": run[-1][2]} for tag, run in runs]
