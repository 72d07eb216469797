"""The recipe for essay models with a part head: the splits, and how often each corpus is used."""

import hashlib
import json
import math
import random
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rhema.domain.essay import Essay
from rhema.encoder.bases import DEBERTA, MDEBERTA
from rhema.formats.graphs.microtext import read_microtexts
from rhema.training.essays import corpora
from rhema.training.essays.dialectical import compose_essay
from rhema.training.essays.layout_augmentation import cut_excerpt
from rhema.training.essays.plans import TrainingPlan

#: Of PERSUADE's training essays, these many are held out: for the reported figures, and for thresholds.
HELD_OUT_COUNT, TUNING_COUNT = 300, 400
COMPOSED_ESSAYS_PER_TOPIC = 100
BATCH_WORD_COUNT = 4500
LEARNING_RATE = 8e-4

_V2 = "Argument Annotated Essays v2 (Stab & Gurevych 2017), Eger's training split"
_DATA_DESCRIPTION = (
    "- PERSUADE (Crossley et al.): 9,789 essays by US pupils with the parts that people marked, and "
    "model-labelled graphs for about 300 of them. CC BY-NC-SA 4.0.\n"
    f"- {_V2}, and model-written paraphrases of it. **Research only.**\n"
    "- Argumentative microtexts (Peldszus & Stede 2015): 82 of 112. CC BY-NC-SA 4.0.\n"
    "- Model-written, model-labelled essays, papers, single paragraphs and texts with no argument."
)
_GERMAN_DATA_DESCRIPTION = (
    "\n- The German translation (Eger et al. 2018) of those v2 essays, with their originals' links. "
    "**Research only.**\n"
    "- Model-written, model-labelled German school essays with parts, and dialectical essays "
    "that are composed from model-written arguments."
)


class CorpusSchedule(NamedTuple):
    """Epochs over a split, spread evenly between two points of the run."""

    split: str
    epochs: float
    start: float = 0.0
    end: float = 1.0


# The model-labelled paraphrases come early, so that people's labels of the same essays count most at the end.
SCHEDULES = {
    "en": [
        CorpusSchedule("en/persuade-train", 3),
        CorpusSchedule("en/essays-train", 12),
        CorpusSchedule("en/paraphrases-train", 2, end=0.5),
        CorpusSchedule("en/pupils-train", 4),
        CorpusSchedule("en/school-train", 6),
        CorpusSchedule("en/excerpts-train", 2),
        CorpusSchedule("en/written-train", 6),
        CorpusSchedule("en/no-argument-train", 10),
        CorpusSchedule("en/microtexts-train", 5),
    ],
    "de": [
        CorpusSchedule("en/persuade-train", 1.5),
        CorpusSchedule("en/essays-train", 4),
        CorpusSchedule("en/paraphrases-train", 1, end=0.4),
        CorpusSchedule("en/pupils-train", 2),
        CorpusSchedule("en/school-train", 3),
        CorpusSchedule("en/no-argument-train", 3),
        CorpusSchedule("de/essays-train", 11),
        CorpusSchedule("de/parts-train", 12),
        CorpusSchedule("de/dialectical-train", 1),
        CorpusSchedule("de/school-train", 8),
        CorpusSchedule("de/excerpts-train", 2),
        CorpusSchedule("de/written-train", 8),
        CorpusSchedule("de/no-argument-train", 10),
        CorpusSchedule("de/microtexts-train", 5),
    ],
}
_DEV_SPLITS = {"en": ("essays-dev", "persuade-dev"), "de": ("essays-dev", "parts-dev")}


def load_splits(corpora_directory: Path, data_directory: Path, language: str) -> dict[str, list[Essay]]:
    """Return each split of each corpus by name, such as "essays-test". `data_directory` is data/."""
    root, own = corpora_directory / "essays", data_directory / "essays"
    v2 = corpora.read_corpus_v2(root)
    microtexts = _shuffle(
        corpora.require_essays(read_microtexts(root / "microtexts" / "corpus" / language, language))
    )
    files = [root / "written" / "texts.jsonl", own / "no-argument.jsonl"]
    written = _shuffle([essay for file in files for essay in corpora.read_written_essays(file, language)])
    arguments = [corpora.demote_concluding_claims(essay) for essay in written if essay.components]
    other_texts = [essay for essay in written if not essay.components]
    school = _shuffle(corpora.read_written_essays(own / "school" / f"{language}.jsonl", language))
    school = [corpora.demote_concluding_claims(essay) for essay in school]
    rng = random.Random(0)
    common = {
        "excerpts-train": [cut_excerpt(essay, rng) for essay in school[25:] * 3],
        "school-train": school[25:],
        "school-test": school[:25],
        "microtexts-train": microtexts[30:],
        "microtexts-test": microtexts[:30],
        "written-train": arguments[10:],
        "written-dev": arguments[:10],
        "no-argument-train": other_texts[20:],
        "no-argument-test": other_texts[:20],
    }
    return common | (
        _load_german_splits(root, own, v2) if language == "de" else _load_english_splits(root, v2)
    )


def _load_english_splits(root: Path, v2: Mapping[str, list[Essay]]) -> dict[str, list[Essay]]:
    persuade = _shuffle(corpora.read_persuade(root, "train"))
    train = persuade[HELD_OUT_COUNT + TUNING_COUNT :]
    return {f"essays-{name}": essays for name, essays in v2.items()} | {
        "persuade-train": train,
        "persuade-held-out": persuade[:HELD_OUT_COUNT],
        "persuade-tuning": persuade[HELD_OUT_COUNT : HELD_OUT_COUNT + TUNING_COUNT],
        "persuade-dev": corpora.read_persuade(root, "dev"),
        "persuade-test": corpora.read_persuade(root, "test"),
        "pupils-train": [
            corpora.demote_concluding_claims(e) for e in corpora.add_persuade_graphs(root, train)
        ],
        "paraphrases-train": list(corpora.read_paraphrases(root, {essay.id for essay in v2["train"]})),
    }


def _load_german_splits(root: Path, own: Path, v2: Mapping[str, list[Essay]]) -> dict[str, list[Essay]]:
    with_parts = _shuffle(corpora.read_written_essays(own / "parts" / "de.jsonl", "de"))
    topics = map(json.loads, (own / "dialectical" / "de.jsonl").read_text("utf-8").splitlines())
    rng = random.Random(0)
    composed = [
        [
            compose_essay(f"dialectical-{index}-{number}", topic, rng)
            for number in range(COMPOSED_ESSAYS_PER_TOPIC)
        ]
        for index, topic in enumerate(topics)
    ]
    return {
        f"essays-{name}": list(corpora.read_translations(root / "aae-german" / f"{name}_PE.de", v2[name]))
        for name in ("train", "dev")
    } | {
        "parts-train": with_parts[20:],
        "parts-dev": with_parts[:20],
        "dialectical-train": [essay for essays in composed[3:] for essay in essays],
        "dialectical-dev": [essay for essays in composed[:3] for essay in essays[:15]],
    }


def create_recipe_plan(
    corpora_directory: Path, data_directory: Path, language: str, share: float = 1.0
) -> TrainingPlan:
    """A `share` below 1 thins out the training order and the development essays evenly."""
    from rhema.training.common.backbone import DEVICE  # Reading the splits needs no PyTorch.

    stride = round(1 / share)
    named_splits = {
        f"{code}/{name}": essays
        for code in {"en", language}
        for name, essays in load_splits(corpora_directory, data_directory, code).items()
    }
    return TrainingPlan(
        MDEBERTA if language == "de" else DEBERTA,
        (language,),
        schedule_essays(named_splits, SCHEDULES[language])[::stride],
        {name: named_splits[f"{language}/{name}"][::stride] for name in _DEV_SPLITS[language]},
        _DATA_DESCRIPTION
        + _GERMAN_DATA_DESCRIPTION * (language == "de")
        + f"\n\nShare of the recipe: {share:.2%}.",
        learning_rate=LEARNING_RATE if DEVICE.type == "cuda" else TrainingPlan.learning_rate,
        evaluation_count=1,
        batch_word_count=BATCH_WORD_COUNT if DEVICE.type == "cuda" else TrainingPlan.batch_word_count,
    )


def schedule_essays(
    named_splits: Mapping[str, list[Essay]], schedules: Sequence[CorpusSchedule]
) -> list[Essay]:
    """Return the essays in training order."""
    rng = random.Random(0)
    timed = [
        (start + (end - start) * progress, essay)
        for name, epochs, start, end in schedules
        for epoch in range(math.ceil(epochs))
        for essay in named_splits[name]
        if (progress := (epoch + rng.random()) / epochs) < 1
    ]
    return [essay for _, essay in sorted(timed, key=lambda pair: pair[0])]


def _shuffle(essays: Sequence[Essay]) -> list[Essay]:
    """Order by a hash of the id, so that a microtext and its translation fall in the same split."""
    return sorted(essays, key=lambda essay: hashlib.sha256(essay.id.encode()).digest())
