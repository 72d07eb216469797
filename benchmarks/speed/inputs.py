"""What is timed. Every draw is seeded."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice, product
from pathlib import Path

from rhema.domain.answer import Answer
from rhema.domain.essay import Essay
from rhema.formats.io.jsonl import write_records
from rhema.training.answers import corpora
from rhema.training.answers.example import Example
from rhema.training.answers.splits import load_dev_examples

ROOT = Path(__file__).parents[2]
_ANSWER_PARTS = [
    ["", "I think ", "Because ", "Maybe ", "It is that "],
    ["the water", "the puddle", "the rain", "it", "all the liquid"],
    [" evaporates", " boils", " sinks into the ground", " turns into vapour", " condenses", " vanishes"],
    ["", " faster", " more slowly"],
    ["", " in the heat", " as it gets more energy", " when the sun shines on it"],
]


@dataclass(frozen=True)
class Inputs:
    corpora: Path | None
    quick: bool
    full: bool

    def choose_size(self, usual: int, quick: int) -> int:
        return quick if self.quick else usual

    def sample_batches[Item](
        self, items: Sequence[Item], batch: int, count: int, length: Callable[[Item], int]
    ) -> list[Item]:
        """Sort by length, cut into batches, and take `count` of them at even steps."""
        ordered = sorted(items, key=length)
        batches = [ordered[index : index + batch] for index in range(0, len(ordered), batch)]
        count = len(batches) if self.full else min(len(batches), self.choose_size(count, 1))
        return [item for n in range(count) for item in batches[(2 * n + 1) * len(batches) // (2 * count)]]

    @cached_property
    def parts(self) -> dict[str, dict[str, list[Essay]]]:
        """The parts of the essay corpora, by language and name."""
        from rhema.training.essays.recipes import load_splits

        return {
            lang: load_splits(self.corpora, ROOT / "data", lang) if self.corpora else {}
            for lang in ("en", "de")
        }

    def load_essays(self, language: str, count: int) -> list[Essay]:
        """Essays that training never read, the human-labelled ones first."""
        names = ("essays-test", "essays-dev", "persuade-dev", "school-test")
        held_out = [essay for name in names for essay in self.parts[language].get(name, [])]
        return held_out[:count] or load_own_essays(language, count)

    def load_answers(self, count: int) -> list[Example]:
        """Distinct English answers, from SciEntsBank's unseen domains."""
        if not self.corpora:
            return load_own_answers("en", count)
        return _sample_distinct(corpora.read_scientsbank(self.corpora, "domains"), count)

    @cached_property
    def dev(self) -> list[Example]:
        """Answers to held-out training questions, in a random order."""
        return _sample_distinct(load_dev_examples(self.corpora), None) if self.corpora else []


def load_own_essays(language: str, count: int) -> list[Essay]:
    from rhema.training.essays.corpora import read_written_essays

    return list(
        islice(cycle(read_written_essays(ROOT / f"data/essays/school/{language}.jsonl", language)), count)
    )


def load_own_answers(language: str, count: int) -> list[Example]:
    return _sample_distinct(
        corpora.read_written_answers([ROOT / f"data/answers/{language}.jsonl"], "own"), count
    )


def generate_puddle_answers(count: int) -> list[str]:
    """Return answers to why a puddle dries up. The first 1,800 all differ, which is the slowest case."""
    answers = ["".join(parts) for parts in product(*_ANSWER_PARTS)]
    random.Random(0).shuffle(answers)
    return list(islice(cycle(answers), count))


def _sample_distinct(examples: Iterable[Example], count: int | None) -> list[Example]:
    distinct = list({(e.answer.question, e.answer.answer): e for e in examples}.values())
    random.Random(0).shuffle(distinct)
    return distinct[:count]


def to_unmarked_answers(examples: Iterable[Example]) -> list[Answer]:
    return [Answer(e.answer.question, e.answer.answer, e.answer.reference) for e in examples]


def to_records(items: Iterable[Essay | Example]) -> list[dict]:
    return [
        {"text": item.text}
        if isinstance(item, Essay)
        else {name: getattr(item.answer, name) for name in ("question", "reference", "answer")}
        for item in items
    ]


def write_items(items: Iterable[Essay | Example], directory: str) -> Path:
    path = Path(directory, "items.jsonl")
    with path.open("wb") as stream:
        write_records(to_records(items), stream)
    return path
