"""brat standoff: a .txt file and an .ann file an essay, labelled as in Stab & Gurevych's corpora."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from rhema.argument.matching import remove_spacing
from rhema.domain.essay import Component, ComponentType, Essay, Relation, RelationType
from rhema.errors import Failure, InputError
from rhema.formats.graphs.labelled_essay import create_labelled_essay
from rhema.formats.io.sources import Source, filter_by_suffix, list_sources
from rhema.i18n import Message

TYPES: Mapping[str, ComponentType] = {"MajorClaim": "major_claim", "Claim": "claim", "Premise": "premise"}
RELATIONS: Mapping[str, RelationType] = {"supports": "support", "attacks": "attack"}
STANCES: Mapping[str, RelationType] = {"For": "support", "Against": "attack"}

_ID = re.compile(r"([TRAMEN#]\d+\S*|\*|#)(\s|$)")
_SPAN = re.compile(r"(\S+)\s+(\S+) +(\d{1,9} +\d{1,9}(?:;\d{1,9} +\d{1,9})*)(?:\s(.*))?", re.DOTALL)
_RELATION = re.compile(r"\S+\s+(\S+)\s+Arg1:(\S+)\s+Arg2:(\S+)\s*", re.IGNORECASE)


def read_brat(
    directory: str | Path, language: str | None = None, *, encoding: str | None = None
) -> Iterator[Essay | Failure]:
    """Read every .ann file in a directory or a zip, in name order. A single .ann file is accepted too.

    An essay's id is its file's stem. A discontinuous span becomes the one span that covers them.
    """
    files = list_sources(directory, encoding)
    if not filter_by_suffix(files, ".ann"):
        raise InputError("graph.no_brat_files", path=directory)
    return read_brat_sources(files, language)


def read_brat_sources(files: list[Source], language: str | None) -> Iterator[Essay | Failure]:
    texts = {file.path.with_suffix(""): file for file in filter_by_suffix(files, ".txt")}
    for file in filter_by_suffix(files, ".ann"):
        try:
            yield _read_pair(file, texts.get(file.path.with_suffix("")), language)
        except InputError as error:
            yield Failure(file.path.stem, error.message)


def _read_pair(file: Source, text_file: Source | None, language: str | None) -> Essay:
    path = file.path
    if text_file is None:
        raise InputError("graph.missing_text", file=path.name, stem=path.stem)
    text = text_file.read_text()
    entries = _parse_entries(file)
    text, components = _locate_components(
        [(location, line) for location, line in entries if line[0] == "T"], text
    )
    relations = []
    for location, line in entries:
        fields = line.split()
        if line[0] == "R":
            relations.append(_parse_relation(location, line, components))
        elif line[0] in "AM" and len(fields) > 2 and fields[1].lower() == "stance":
            claim = _get_component(location, fields[2], components)
            components[claim.id] = replace(
                claim, stance=_parse_label(location, " ".join(fields[3:]), STANCES)
            )
    return create_labelled_essay(path.stem, text, components.values(), relations, language)


def _parse_entries(file: Source) -> list[tuple[str, str]]:
    """Return each annotation with its location. Some tools let a span's text run on over several lines."""
    entries: list[tuple[str, list[str]]] = []
    for number, line in enumerate(re.split(r"\r\n?|\n", file.read_text()), 1):
        location = Message("graph.location", file=file.path.name, line=number)
        if _ID.match(line.lstrip()):
            entries.append((location, [line.lstrip()]))
        elif entries and entries[-1][1][0][0] in "T#":
            entries[-1][1].append(line)
        elif line.strip():
            raise InputError("graph.invalid_annotation", location=location)
    return [(location, "\n".join(lines)) for location, lines in entries]


def _locate_components(entries: list[tuple[str, str]], text: str) -> tuple[str, dict[str, Component]]:
    """Find the variant of `text` that the offsets fit: an editor may have changed its BOM or line ends."""
    unix_text = text.replace("\r\n", "\n")
    errors = []
    for variant in dict.fromkeys((text, unix_text, unix_text.replace("\n", "\r\n"))):
        for bom in (0, 1):
            try:
                return variant, _parse_spans(entries, variant, bom)
            except InputError as error:
                errors.append(error)
    raise errors[0]


def _parse_spans(entries: list[tuple[str, str]], text: str, shift: int) -> dict[str, Component]:
    components: dict[str, Component] = {}
    for location, line in entries:
        if not (match := _SPAN.fullmatch(line)):
            raise InputError("graph.invalid_span", location=location)
        id, label, offsets, quoted = match.groups("")
        fragments = [[max(int(n) - shift, 0) for n in fragment.split()] for fragment in offsets.split(";")]
        actual = "".join(text[start:end] for start, end in fragments)
        is_in_range = all(start <= end <= len(text) for start, end in fragments)
        if not is_in_range or not actual or remove_spacing(actual) != remove_spacing(quoted):
            raise InputError("graph.offset_mismatch", item=location, offsets=offsets)
        if id in components:
            raise InputError("graph.duplicate_span", location=location, id=id)
        start, end = min(fragments)[0], max(end for _, end in fragments)
        components[id] = Component(id, _parse_label(location, label, TYPES), start, end, text[start:end])
    return components


def _parse_relation(location: str, line: str, components: Mapping[str, Component]) -> Relation:
    if not (match := _RELATION.fullmatch(line)):
        raise InputError("graph.invalid_relation", location=location)
    label, *ends = match.groups()
    source, target = (_get_component(location, id, components).id for id in ends)
    return Relation(source, target, _parse_label(location, label, RELATIONS))


def _get_component(location: str, id: str, components: Mapping[str, Component]) -> Component:
    if id not in components:
        raise InputError("graph.unknown_span", location=location, id=id)
    return components[id]


def _parse_label[T](location: str, label: str, names: Mapping[str, T]) -> T:
    """Look up `label` in `names`, ignoring case, separators and a final s."""
    normalized_label = re.sub(r"[-_]", "", label).lower().removesuffix("s")
    for name, value in names.items():
        if name.lower().removesuffix("s") == normalized_label:
            return value
    raise InputError("graph.unknown_label", location=location, label=label, values=list(names))
