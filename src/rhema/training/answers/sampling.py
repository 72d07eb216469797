"""How much of each corpus the recipe trains on."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rhema.answer_model.selection import detect_question_language
from rhema.domain.answer import Answer
from rhema.training.answers.augmentation import augment_examples
from rhema.training.answers.criterion_augmentation import (
    add_derived_criteria,
    lengthen_context,
    merge_answers,
)
from rhema.training.answers.example import Example
from rhema.training.answers.noise import add_noise

#: The passes over each pool: over its English part for the English model, and over its English and its German
#: part for the German model. Neither reads Beetle, which leaves a whole subject to fit review thresholds on.
_PASSES = {
    "scientsbank": (3, 2, 0),
    "written": (2, 0.7, 3),
    "own": (2, 0.7, 3),
    "school": (2, 0.8, 3),
    "college": (1.5, 0.5, 3),
    "pairs": (2, 0.7, 3),
    "criteria": (3, 1.5, 4),
    "reading": (2.5, 1, 3.5),
    "merged": (1, 0.5, 1.5),
    "evouna": (1, 0.5, 0),
    "pawsx": (0.8, 0.2, 0.8),
    "xnli": (1.5, 0.5, 1.5),
    "saf-en": (0.8, 0.3, 0),
    "saf-de": (0, 0, 1.5),
    "qud-hesse": (0, 0, 2.5),
    "student-focus": (2, 1, 4),
    "reference-focus": (1, 0.3, 1),
}
#: For the pools that `augment` makes.
_AUGMENTATION_PASSES = (0.7, 0.3, 1)
_EVOUNA_COUNT = 2500
#: In longer answers, the model-written data marks a tighter focus than the students' answers have.
_MAX_WRITTEN_FOCUS_WORDS = 22
_LONG_CONTEXT_SHARE = 0.12

#: Examples by source and language.
type Pools = Mapping[tuple[str, str], list[Example]]


def build_pools(examples: Sequence[Example]) -> Pools:
    rng = random.Random(0)
    examples = [_drop_tight_focus(example) for example in examples if example.source != "beetle"]
    evouna = [example for example in examples if example.source == "evouna"]
    label_counts = Counter(example.labels for example in evouna)  # Most of its answers are right.
    evouna.sort(key=lambda example: rng.random() * label_counts[example.labels] ** 0.8)
    examples = [example for example in examples if example.source != "evouna"] + evouna[:_EVOUNA_COUNT]

    written = [example for example in examples if example.source in ("written", "own")]
    references = {(e.answer.question, e.answer.reference[0]): e.core for e in written if e.core}
    derived = [
        *add_derived_criteria(examples, rng),
        *merge_answers(examples, rng),
        *augment_examples(written, rng),
        *(
            replace(example.focus_only(), source="student-focus")
            for example in examples
            if example.focus is not None and example.source in ("scientsbank", "saf-de")
        ),
        # In a long model solution, the core is less than the focus.
        *(
            Example(Answer(*texts), focus=core, source="reference-focus")
            for texts, core in references.items()
            if len(texts[1]) < 200
        ),
    ]
    pools: dict[tuple[str, str], list[Example]] = defaultdict(list)
    for example in derived:
        language = detect_question_language(
            example.answer, [criterion.text for criterion in example.criteria]
        )
        pools[example.source, language].append(example.with_text_digest())
    return pools


def draw_examples(pools: Pools, language: str, share: float = 1.0) -> list[Example]:
    """Return the examples for the model of `language`, in training order. `share` shortens the run."""
    rng, scheduled = random.Random(0), []
    for (source, pool_language), pool in pools.items():
        for_english, english, german = _PASSES.get(source, _AUGMENTATION_PASSES)
        passes = {("en", "en"): for_english, ("de", "en"): english, ("de", "de"): german}.get(
            (language, pool_language), 0
        )
        count, order = round(share * passes * len(pool)), rng.sample(pool, len(pool))
        passages = list(dict.fromkeys(example.answer.context for example in pool))
        for index in range(count):
            example = order[index % len(order)]
            if example.answer.context and rng.random() < _LONG_CONTEXT_SHARE:
                example = lengthen_context(example, passages, rng)
            # Each pool is spread evenly over the run, so that repeats lie far apart.
            scheduled.append(((index + rng.random()) / count, example))
    return [add_noise(example, rng) for _, example in sorted(scheduled, key=lambda pair: pair[0])]


def _drop_tight_focus(example: Example) -> Example:
    is_long = len(example.answer.answer.split()) > _MAX_WRITTEN_FOCUS_WORDS
    return replace(example, focus=None) if example.source == "own" and is_long else example
