"""Answers whose true marks are known: a marked table, SemEval XML or CREG XML."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from rhema.domain.answer import LABELS, Answer
from rhema.domain.labelled_answer import ANY, NOT_CORRECT, LabelledAnswer, get_labels_for_score
from rhema.domain.question import get_validation_error
from rhema.errors import Failure, InputError
from rhema.formats.answers import AnswerTable, read_answers
from rhema.formats.corpora import creg, semeval
from rhema.formats.corpora.xml_files import list_xml_files, read_xml
from rhema.i18n import Message


def read_graded_corpus(
    path: Path, key: Path | None = None, columns: Mapping[str, str] | None = None, encoding: str | None = None
) -> tuple[list[LabelledAnswer], list[Failure]]:
    """Return the answers that have a mark or a label and can be graded, and the rows that are at fault.

    Rows with neither are passed over, so a table that is only partly marked will do.
    """
    is_xml = path.is_dir() or path.suffix.lower() == ".xml"
    items: list[LabelledAnswer] = []
    failures: list[Failure] = []
    for item in (
        _read_corpus(path) if is_xml else _read_table(read_answers(path, key, columns, encoding=encoding))
    ):
        if isinstance(item, Failure):
            failures.append(item)
        elif item.labels != ANY:
            if error := get_validation_error(item.answer):
                failures.append(Failure(item.answer.id, error))
            else:
                items.append(replace(item, answer=replace(item.answer, mark=None)))
    if not items:
        cause = failures[0].error if failures else Message("corpus.no_marks")
        raise InputError("error.prefixed", prefix=str(path), cause=cause)
    return items, failures


def _read_corpus(path: Path) -> list[LabelledAnswer]:
    files = list_xml_files(path)
    return (
        creg.read_creg(path) if files and read_xml(files[0]).tag == creg.ROOT else semeval.read_semeval(path)
    )


def _read_table(table: AnswerTable) -> Iterator[LabelledAnswer | Failure]:
    names = [str(entry.extra.get("label") or "").strip().lower() for entry in table.entries]
    allowed = {label: ANY & {label} for label in LABELS}
    # "incorrect" takes in every way of not being right that the table does not name.
    allowed["incorrect"] = NOT_CORRECT - set(names) | {"incorrect"}
    by_name = {str(label): labels for label, labels in allowed.items()}
    for item, name in zip(table, names, strict=True):
        if not isinstance(item, Answer):
            yield item
        elif item.mark is not None:
            share = item.mark / item.points if item.points else 0.0
            labels = get_labels_for_score(share)
            yield LabelledAnswer(item, labels & by_name.get(name, ANY) or labels, share)
        elif name in by_name:
            yield LabelledAnswer(item, by_name[name])
        elif name:
            yield Failure(item.id, Message("corpus.label_not_allowed", label=name[:40], allowed=LABELS))
