"""The XML of SemEval-2013 task 7 (SciEntsBank, Beetle), and the SAF corpus's variant with scores.

Only texts and labels are read. Beetle's `answerMatch` and SAF's feedback give the label away.
"""

import csv
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

from rhema.domain.answer import Answer, Label
from rhema.domain.labelled_answer import (
    ANY,
    CORRECT,
    NOT_CORRECT,
    PARTIAL,
    LabelledAnswer,
    get_labels_for_score,
)
from rhema.errors import InputError
from rhema.formats.corpora.xml_files import get_element_text, read_roots
from rhema.formats.files import read_text

ROOT = "question"
_FIVE_WAY_TABLE = "labels_5way.tsv"
_LABELS: dict[str, frozenset[Label]] = {
    "": ANY,
    "correct": CORRECT,
    "partially_correct_incomplete": PARTIAL,
    "contradictory": frozenset({"contradictory"}),
    "irrelevant": frozenset({"incorrect"}),
    "non_domain": frozenset({"no_answer"}),
    "incorrect": NOT_CORRECT,
}


def read_semeval(path: Path) -> list[LabelledAnswer]:
    """Read a question file or a directory of them, in the two-, three- or five-way scheme.

    A `labels_5way.tsv` (columns `answer_id` and `label5`) in a directory above refines the labels.
    """
    files = list(read_roots(path, ROOT, "SemEval XML"))
    # "incorrect" takes in the contradictory answers only in the two-way scheme, which names none.
    stated_labels = {_get_accuracy(answer) for _, root in files for answer in root.iter("studentAnswer")}
    labels = dict(_LABELS)
    if "contradictory" in stated_labels:
        labels["incorrect"] = NOT_CORRECT - {"contradictory"}
    five_way_labels = _read_five_way_labels(path)
    return [item for file, root in files for item in _read_question(file, root, labels, five_way_labels)]


def _get_accuracy(answer: Element) -> str:
    return answer.get("accuracy", "").strip().lower()


def _read_five_way_labels(path: Path) -> dict[str, str]:
    tables = (directory / _FIVE_WAY_TABLE for directory in (path.resolve(), *path.resolve().parents))
    table = next((table for table in tables if table.is_file()), None)
    rows = csv.DictReader(read_text(table).splitlines(), delimiter="\t") if table else ()
    return {row["answer_id"]: row["label5"] for row in rows if row.get("answer_id") and row.get("label5")}


def _read_question(
    file: Path, root: Element, labels: Mapping[str, frozenset[Label]], five_way_labels: Mapping[str, str]
) -> Iterator[LabelledAnswer]:
    question = get_element_text(root.find("questionText"))
    references = _get_references(root)
    answers = list(root.iter("studentAnswer"))
    scores = [_parse_score(file, answer) for answer in answers]
    # SAF does not state a question's points.
    points = max((score for score in scores if score), default=1.0)
    for element, score in zip(answers, scores, strict=True):
        name = element.get("id", "")
        if score is None:
            label = five_way_labels.get(name) or _get_accuracy(element)
            if label not in labels:
                raise InputError("corpus.unknown_label", path=file, id=name, label=label)
            yield LabelledAnswer(Answer(question, get_element_text(element), references, name), labels[label])
        else:
            answer = Answer(
                question, get_element_text(element.find("response")), references, name, points=points
            )
            yield LabelledAnswer(answer, get_labels_for_score(score / points), score / points)


def _get_references(root: Element) -> tuple[str, ...]:
    """Return the references that suffice. Beetle's minimal ones are only a part of an answer."""
    elements = [element for element in root.iter("referenceAnswer") if get_element_text(element).strip()]
    complete = [element for element in elements if element.get("category") not in ("MINIMAL", "KEYWORD")]
    return tuple(get_element_text(element) for element in complete or elements)


def _parse_score(file: Path, answer: Element) -> float | None:
    if (text := answer.findtext("score")) is None:
        return None
    try:
        score = float(text.replace(",", "."))
    except ValueError:
        score = math.nan
    if not 0 <= score < math.inf:
        raise InputError("corpus.invalid_score", path=file, id=answer.get("id", ""), text=text)
    return score
