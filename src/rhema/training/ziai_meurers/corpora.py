"""The corpora that stand in for CREG, each from its folder below the root of the corpora."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from rhema.domain.answer import Answer
from rhema.formats.corpora import semeval
from rhema.formats.corpora.xml_files import get_element_text, read_roots
from rhema.formats.files import read_text
from rhema.formats.io.jsonl import read_records
from rhema.text.language import Language
from rhema.text.spans import Span
from rhema.training.answers import corpora
from rhema.training.answers.example import Example

UNSEEN_ANSWERS, UNSEEN_QUESTIONS = "unseen answers", "unseen questions"


@dataclass(frozen=True)
class Corpus:
    name: str
    language: Language
    #: Where a focus is marked, `focus` has the answer's and `core` that of its one reference.
    train: Sequence[Example]
    tests: dict[str, Sequence[Example]] = field(default_factory=dict)

    def marked(self) -> list[Example]:
        return [example.focus_only() for example in self.train if example.focus is not None]


def load_corpora(root: Path) -> list[Corpus]:
    def tests(pattern: str, joint: str, source: str) -> dict[str, Sequence[Example]]:
        folders = {
            name: root / pattern.format(name.replace(" ", joint))
            for name in (UNSEEN_ANSWERS, UNSEEN_QUESTIONS)
        }
        return {
            name: [Example.of(item, source) for item in semeval.read_semeval(folder)]
            for name, folder in folders.items()
        }

    def written(language: str) -> list[Example]:
        return list(corpora.read_written_answers([root / f"answers/written/{language}.jsonl"], "written"))

    sem_eval = "answers/semeval2013/test/3way/{}/test-{{}}".format
    return [
        Corpus("SciEntsBank", "en", _scientsbank(root), tests(sem_eval("sciEntsBank"), "-", "scientsbank")),
        Corpus("Beetle", "en", corpora.read_beetle(root), tests(sem_eval("beetle"), "-", "beetle")),
        Corpus("written English", "en", written("en")),
        Corpus(
            "SAF German", "de", corpora.read_saf_german(root), tests("answers/saf/{}/german", "_", "saf-de")
        ),
        Corpus("written German", "de", written("de")),
        Corpus("driving reports", "de", corpora.read_qud_hesse(root)),
    ]


def _scientsbank(root: Path) -> list[Example]:
    """Read the training split, with the focus of its references too."""
    rows = (
        row[1]
        for row in read_records(read_text(root / "focus/student-answers.jsonl"))
        if isinstance(row, tuple)
    )
    offsets = {row.get("id"): row["focus"] for row in rows}
    foci = {
        (get_element_text(tree.find("questionText")), text): tuple(
            Span.of(text, *pair) for pair in offsets[element.get("id")]
        )
        for _, tree in read_roots(
            root / "answers/semeval2013/training/3way/sciEntsBank", semeval.ROOT, "SemEval XML"
        )
        for element in tree.iter("referenceAnswer")
        if element.get("id") in offsets and (text := get_element_text(element))
    }
    return [
        replace(example, core=foci.get((example.answer.question, example.answer.reference[0])))
        for example in corpora.read_scientsbank(root)
    ]


def targets(examples: Sequence[Example]) -> list[Example]:
    """Return each reference whose focus is marked as an answer. The paper trains on these too."""
    found = {(e.answer.question, e.answer.reference[0]): e for e in examples if e.core is not None}
    return [Example(Answer(*texts), focus=e.core, source=e.source) for texts, e in found.items()]
