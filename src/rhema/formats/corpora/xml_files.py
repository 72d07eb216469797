"""Corpora that come as XML: one file, or a directory of them."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from rhema.errors import InputError
from rhema.formats.files import prefix_errors_with_path, read_text
from rhema.formats.io.safe_xml import parse_xml
from rhema.formats.io.sources import filter_by_suffix, list_sources


def list_xml_files(path: Path) -> list[Path]:
    """Return the file itself, or the XML files anywhere below a directory, without hidden ones."""
    return (
        [Path(file.path) for file in filter_by_suffix(list_sources(path), ".xml")]
        if path.is_dir()
        else [path]
    )


def read_xml(file: Path) -> Element:
    """Parse a file. A DTD is never loaded, and entities are refused."""
    with prefix_errors_with_path(file):
        return parse_xml(read_text(file))


def read_roots(path: Path, tag: str, kind: str) -> Iterator[tuple[Path, Element]]:
    """Yield each file of a corpus with its root, which must be a `tag` element."""
    files = list_xml_files(path)
    if not files:
        raise InputError("corpus.no_xml", path=path)
    for file in files:
        root = read_xml(file)
        if root.tag != tag:
            raise InputError("corpus.wrong_root", path=file, format=kind, found=root.tag, expected=tag)
        yield file, root


def get_element_text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext())
