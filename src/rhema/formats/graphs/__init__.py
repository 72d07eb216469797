"""Labelled essays, from any format that holds argument graphs."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from rhema.domain.essay import Essay
from rhema.errors import Failure, InputError
from rhema.formats.graphs.aif import parse_aif
from rhema.formats.graphs.brat import read_brat_sources
from rhema.formats.graphs.conll import parse_conll
from rhema.formats.graphs.essay_json import parse_json_essays
from rhema.formats.graphs.microtext import read_microtext, read_microtexts
from rhema.formats.io.jsonl import OBJECT_START, SUFFIXES
from rhema.formats.io.sources import Source, filter_by_suffix, is_collection, list_sources, open_source

GRAPH_SUFFIXES = (".ann", ".xml", ".conll", ".dat", ".abs", ".aif")


def read_graphs(
    path: str | Path, language: str | None = None, *, encoding: str | None = None
) -> Iterator[Essay | Failure]:
    """Read brat, microtexts, JSON lines, AIF or CoNLL from a file, a directory or a zip."""
    path = Path(path)
    files = list_sources(path, encoding)
    if filter_by_suffix(files, ".ann"):
        return read_brat_sources(files, language)
    if filter_by_suffix(files, ".xml"):
        return read_microtexts(path, language, encoding=encoding)
    if not is_collection(path):
        return read_graph_file(files[0], language)
    if graph_files := filter_by_suffix(files, *GRAPH_SUFFIXES, *SUFFIXES):
        return _read_graph_files(graph_files, language)
    raise InputError("graph.no_graphs", path=path)


def read_graph_file(file: Source, language: str | None) -> Iterator[Essay | Failure]:
    """Read a self-contained file."""
    if file.suffix == ".ann":
        return read_brat_sources([file], language)
    if file.suffix == ".xml":
        return iter([read_microtext(file, language)])
    text = file.read_text()
    if file.suffix not in SUFFIXES and not OBJECT_START.match(text):
        return parse_conll(text, file.path, language)
    return parse_aif(text, file.path, language) if is_aif(text) else parse_json_essays(text, language)


def _read_graph_files(files: list[Source], language: str | None) -> Iterator[Essay | Failure]:
    """Numeric ids get the file's stem as a prefix, as they would collide across files."""
    for file in files:
        try:
            for item in read_graph_file(file, language):
                is_numbered = files[1:] and item.id.isdigit() and item.id != file.path.stem
                yield replace(item, id=f"{file.path.stem}:{item.id}") if is_numbered else item
        except InputError as error:
            yield Failure(file.path.stem, error.message)


def is_aif(text: str) -> bool:
    return '"nodeID"' in text or ('"locutions"' in text and '"components"' not in text)


def is_json(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def read_ids(path: Path) -> list[str]:
    """Read the ids of a split, one a line."""
    return [line.strip() for line in open_source(path).read_text().splitlines() if line.strip()]


def list_source_files(paths: Iterable[Path]) -> Iterator[Path]:
    """Yield the files that reading these paths opens, so that no output is written over one."""
    for path in paths:
        yield from (
            (Path(file.path) for file in list_sources(path)) if path.suffix.lower() != ".zip" else [path]
        )
