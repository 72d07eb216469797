"""Tables 1 and 2: the baselines, each feature group added, and contiguous focus, by cross-validation."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress, islice

import numpy as np

from rhema.focus.classic.features import GROUPS
from rhema.focus.metrics import score_focus
from rhema.text.word_masks import mask_to_spans
from rhema.training.papers import format_table
from rhema.training.ziai_meurers.figures import percent
from rhema.training.ziai_meurers.focus_fit import FocusExample, Words, contiguous

_STEPS = (
    "SynAns",
    "+ question",
    "+ given",
    "+ position",
    "+ conjunction (Table 1's last row)",
    "+ distributional givenness",
    "+ constituency (the full model)",
)
#: Each row's features.
MODELS: dict[str, Sequence[str]] = {
    "majority baseline": (),
    "givenness baseline": ("given",),
    "POS baseline": ("syntax.tag",),
    **{name: GROUPS[:count] for count, name in enumerate(_STEPS, 1)},
}
#: Each row's changes to the contiguity of the shipped models.
REMEDIES = {
    "+ cost of an edge": {"whole_reasons": False, "never_empty": False},
    "+ whole reason clauses": {"never_empty": False},
    "+ at least one word": {},
}
_PAPER = dict(
    zip(
        MODELS,
        (
            "100 / 0 / 58.1",
            "81.5 / 42.5 / 65.1",
            "89.2 / 39.6 / 68.4",
            "82.8 / 50.3 / 69.2",
            "83.8 / 53.1 / 70.9",
            "84.8 / 62.0 / 74.8",
            "84.9 / 66.5 / 77.2",
            "85.2 / 66.7 / 77.4",
            "84.7 / 68.0 / 77.7",
            "84.8 / 68.7 / 78.1",
        ),
        strict=True,
    )
)


def cross_validate(
    lessons: Sequence[FocusExample], folds: np.ndarray, *, unskew: bool = True
) -> dict[str, np.ndarray]:
    """Return each row's verdict on every word, from a model that was trained on the other folds."""
    words = Words(lessons)
    verdicts = {name: np.zeros(len(words.truth), bool) for name in (*MODELS, *REMEDIES)}
    for fold in np.unique(folds):
        held = folds == fold
        rows = np.repeat(held, [len(lesson.truth) for lesson in lessons])
        for name, groups in MODELS.items():
            model = words.fit(~held, groups, unskew=unskew)
            odds = words.odds(model, held)
            verdicts[name][rows] = odds > 0
        train, test = (list(compress(lessons, side)) for side in (~held, held))
        tuned = contiguous(model, train).contiguity
        by_answer = _by_answer(test, odds)
        for name, changes in REMEDIES.items():
            chosen = map(
                replace(tuned, **changes).choose,
                (lesson.described for lesson in test),
                by_answer,
                strict=False,
            )
            verdicts[name][rows] = [verdict for each in chosen for verdict in each]
    return verdicts


def _by_answer(lessons: Sequence[FocusExample], values: np.ndarray) -> list[list]:
    flat = iter(values.tolist())
    return [list(islice(flat, len(lesson.truth))) for lesson in lessons]


def focus_table(
    title: str, lessons: Sequence[FocusExample], folds: np.ndarray, *, on_creg: bool = False
) -> str:
    """On CREG the threshold stays at one half, and the paper's figures are set beside ours."""
    truth = np.array([verdict for lesson in lessons for verdict in lesson.truth])
    rows = []
    for name, found in cross_validate(lessons, folds, unskew=not on_creg).items():
        spans = score_focus(
            (
                each.item.answer.answer,
                each.item.focus or (),
                mask_to_spans(each.item.answer.answer, each.described.words, own),
            )
            for each, own in zip(lessons, _by_answer(lessons, found), strict=True)
        )
        shares = (found[truth].mean(), (~found[~truth]).mean(), spans.accuracy, spans.macro_f1, spans.span_f1)
        rows.append([name, *map(percent, shares), *[_PAPER.get(name, "")] * on_creg])
    return format_table(
        f"Tables 1 and 2 on {title}: {len(lessons):,} answers, {len(truth):,} words, {len(set(folds))} folds",
        ["features", "focus", "background", "both", "macro-F1", "span F1", *["paper"] * on_creg],
        rows,
    )
