"""The XML of the reading-comprehension corpora CREG (German) and CREE (English)."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from rhema.domain.answer import Answer
from rhema.domain.labelled_answer import CORRECT, NOT_CORRECT, LabelledAnswer
from rhema.errors import InputError
from rhema.formats.corpora.xml_files import get_element_text, read_roots

ROOT = "CAMCorpus"
_VERDICTS = {"true": CORRECT, "y": CORRECT, "false": NOT_CORRECT, "n": NOT_CORRECT}


def read_creg(path: Path) -> list[LabelledAnswer]:
    """Read a file or a directory. As in the published experiments, only answers whose raters agree are kept.

    Each rater transcribed the handwriting, and the first one's text is used.
    """
    return [
        item
        for file, root in read_roots(path, ROOT, "CREG XML")
        for question in root.iter("Question")
        for item in _read_question(file, question)
    ]


def _read_question(file: Path, question: Element) -> Iterator[LabelledAnswer]:
    text = get_element_text(question.find("questionString"))
    targets = (get_element_text(target.find("answerText")) for target in question.iter("TargetAnswer"))
    references = tuple(target for target in targets if target.strip())
    for student in question.iter("StudentAnswer"):
        name = f"{file.stem}:{student.get('id', '')}"  # Ids are unique only within a file.
        diagnoses = student.findall("diagnosis")
        verdicts = {diagnosis.get("binary", "").strip().lower() for diagnosis in diagnoses} - {""}
        if unknown := verdicts - _VERDICTS.keys():
            raise InputError("corpus.unknown_label", path=file, id=student.get("id", ""), label=min(unknown))
        labels = {_VERDICTS[verdict] for verdict in verdicts}
        if len(labels) == 1:
            answer = get_element_text(diagnoses[0].find("answerText"))
            yield LabelledAnswer(
                Answer(text, answer, references, name, student.get("student_id")), labels.pop()
            )
