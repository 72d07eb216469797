"""Question trees (Hesse 2021): each question under discussion with the text that answers it."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from rhema.domain.answer import Answer
from rhema.domain.labelled_answer import LabelledAnswer
from rhema.formats.corpora.xml_files import read_roots
from rhema.text.spans import Span

ROOT = "ROOT"
_QUESTION_ATTRIBUTES = ("string", "String", "Sting", "strig")  # All four occur in the corpus.


def read_qud(path: Path) -> list[LabelledAnswer]:
    """Read a tree or a directory of them. The answer to a `QUD` is its children that are no `QUD`."""
    return [item for file, root in read_roots(path, ROOT, "QUD XML") for item in _parse_tree(file, root)]


def _parse_tree(file: Path, root: Element) -> Iterator[LabelledAnswer]:
    for number, node in enumerate(root.iter("QUD"), start=1):
        question = next((node.attrib[name] for name in _QUESTION_ATTRIBUTES if name in node.attrib), "")
        text, focus = "", []
        for child in node:
            part = " ".join(" ".join(child.itertext()).split()) if child.tag != "QUD" else ""
            if part:
                text = f"{text} {part}".lstrip()
                if child.tag == "F":
                    focus.append(Span.of(text, len(text) - len(part), len(text)))
        if question.strip() and text:
            yield LabelledAnswer(
                Answer(question.strip(), text, id=f"{file.stem}:{number}"), focus=tuple(focus)
            )
