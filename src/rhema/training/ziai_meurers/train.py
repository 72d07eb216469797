"""Train a focus classifier or a CoMiC, measure it on questions that it did not see, and write its folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from rhema.answer_model.selection import detect_question_language
from rhema.domain.labelled_answer import CORRECT, LabelledAnswer
from rhema.domain.question import get_question_key
from rhema.encoder.classic_model import write_classic_model
from rhema.errors import InputError
from rhema.focus.classic import model as focus_model
from rhema.focus.classic.parsed import Parsed, Parser
from rhema.focus.givenness import find_new_words
from rhema.focus.metrics import score_focus
from rhema.grading.classic.comparison import Comparer
from rhema.grading.classic.engine import after_marks, read_with
from rhema.grading.classic.lexicon import lexicon
from rhema.grading.classic.model import Comic, Memory, save_comic
from rhema.grading.classic.neighbours import share_correct, stepped
from rhema.grading.evaluation.thresholds import fit_review_policy
from rhema.grading.evaluation.trials import Case
from rhema.grading.question import QuestionGrader
from rhema.grading.review import UNFITTED, ReviewPolicy, save_review_policy
from rhema.linguistics.pipelines import parse_texts
from rhema.text.language import Language
from rhema.training.ziai_meurers.comic_fit import NEIGHBOURS, classes_of, cross_votes, errors, is_correct
from rhema.training.ziai_meurers.focus_fit import create_focus_examples, fit_focus
from rhema.training.ziai_meurers.folds import FOLDS, folds

Item = TypeVar("Item", bound=LabelledAnswer)

_NAMES = {"en": "English", "de": "German"}
#: Whole questions are held out only where there are this many, and single answers otherwise.
_MIN_QUESTIONS = 5
_MIN_ANSWERS = 10


def by_language[Item: LabelledAnswer](
    items: Sequence[Item], language: Language | None
) -> dict[Language, list[Item]]:
    found: dict[Language, list[Item]] = {}
    for item in items:
        found.setdefault(language or detect_question_language(item.answer), []).append(item)
    return found


def train_classic_model(
    task: str,
    items: Sequence[LabelledAnswer],
    output: Path,
    *,
    data_name: str,
    language: Language | None,
    held_out: float,
) -> list[str]:
    """Train on a user's answers. Their parses are not kept on disk."""
    card = (
        f"# A classic model trained on {data_name}\n\n"
        f"Made by `rhema train {task} --engine classic`. It holds no word of the answers."
    )
    return (train_comic if task == "grade" else train_focus)(
        by_language(items, language), output, card, held_out
    )


def _folds(items: Sequence[LabelledAnswer]) -> tuple[np.ndarray, bool]:
    """Return each item's fold, and whether no question is in two folds. Identical answers never are."""
    questions = [get_question_key(item.answer) for item in items]
    unseen = len(set(questions)) >= _MIN_QUESTIONS
    return folds(questions if unseen else [(i.answer.question, i.answer.answer) for i in items]), unseen


def _held(fold: np.ndarray, share: float) -> np.ndarray:
    """Hold out whole folds, and never all of them."""
    return fold < min(np.ceil(share * FOLDS), fold.max())


def _enough[Item: LabelledAnswer](
    data: dict[Language, list[Item]],
) -> tuple[dict[Language, list[Item]], list[str]]:
    """Leave out a language of which there are a few stray answers, and say so."""
    kept = {language: items for language, items in data.items() if len(items) >= _MIN_ANSWERS}
    if not kept:
        raise InputError("papers.too_few_answers", minimum=_MIN_ANSWERS)
    return kept, [
        f"{_NAMES[key]}: left out, with only {len(data[key])} answers." for key in data.keys() - kept.keys()
    ]


def train_focus[Item: LabelledAnswer](
    data: dict[Language, list[Item]],
    output: Path,
    card: str,
    held_out: float = 0.15,
    parser: Parser = parse_texts,
) -> list[str]:
    """Write a model that is trained on all the answers. Return, in sentences, how it went."""
    data, lines = _enough(data)
    models = {}
    for language, items in data.items():
        lessons = create_focus_examples(
            items, Parsed((replace(i.answer, reference=()) for i in items), language, parser)
        )
        models[str(language)] = fit_focus(lessons)
        line = f"{_NAMES[language]}: trained on {len(items):,} answers."
        fold, unseen = _folds(items)
        held = _held(fold, held_out)
        kept, dev = (
            [lesson for lesson, out in zip(lessons, held, strict=True) if out == side] for side in (0, 1)
        )
        if dev and len({verdict for lesson in kept for verdict in lesson.truth}) == 2:
            trial = fit_focus(kept)
            triples = [(each.item.answer, each.item.focus or (), each.described) for each in dev]
            found = score_focus((a.answer, true, trial.focus(a.answer, each)) for a, true, each in triples)
            given = score_focus(
                (a.answer, true, find_new_words(a.question, a.answer)) for a, true, _ in triples
            )
            line += (
                f" With {len(dev):,} {'answers to some questions' if unseen else 'of them'} held out, "
                f"word macro-F1 on those is {found.macro_f1:.1%}, against {given.macro_f1:.1%} for givenness."
            )
        lines.append(line)
    arrays, tables = focus_model.pack(models)
    write_classic_model(
        output, focus_model.TASK, settings={}, arrays=arrays, tables=tables, card=_card(card, lines)
    )
    return lines


def train_comic[Item: LabelledAnswer](
    data: dict[Language, list[Item]],
    output: Path,
    card: str,
    held_out: float = 0.15,
    parser: Parser = parse_texts,
) -> list[str]:
    """Write a model that remembers all the answers. Return, in sentences, how it went."""
    data, lines = _enough({key: [i for i in items if i.answer.answer.strip()] for key, items in data.items()})
    focus = focus_model.load_models(None)
    memories, cases = {}, []
    for language, items in data.items():
        if len({item.labels == CORRECT for item in items}) < 2:
            raise InputError("papers.one_mark_class", language=language)
        fold, unseen = _folds(items)
        memory, accuracy = _remember(items, language, focus[language], fold, parser)
        memories[str(language)] = memory
        lines.append(
            f"{_NAMES[language]}: {len(items):,} answers, {'+Focus' if memory.uses_focus else 'standard'} "
            f"features, k = {memory.neighbours}. In cross-validation by {'question' if unseen else 'answer'}"
            f", which also made those two choices, accuracy on right or not is {accuracy:.1%}."
        )
        if unseen:  # Thresholds from questions that the model has seen would promise too much for new ones.
            held = _held(fold, held_out)
            rest = replace(memory, features=memory.features[~held], classes=memory.classes[~held])
            dev = [item for item, out in zip(items, held, strict=True) if out]
            cases += _cases(Comic({language: rest}, focus), dev, language)
    policy = _policy(cases)
    if policy is UNFITTED:
        lines.append(
            "Too few held-out grades could stand to fit review thresholds, so the cautious default holds."
        )
    mark_count = policy.get_table("reference").marks[0]
    lines.append(f"A question's answers go to review until you have marked {mark_count} of them.")
    save_comic(Comic(memories, focus), output, _card(card, lines))
    save_review_policy(policy, output)
    return lines


def _remember(
    items: Sequence[LabelledAnswer],
    language: str,
    focus: focus_model.FocusModel,
    fold: np.ndarray,
    parser: Parser,
) -> tuple[Memory, float]:
    """Choose between standard CoMiC and +Focus, and the number of neighbours. Return the accuracy too."""
    size = lexicon(language).size
    comparer = Comparer(Parsed((item.answer for item in items), language, parser))
    comparisons = [comparer.compare(item.answer) for item in items]
    standard = stepped([each.features for each in comparisons])
    focused = stepped(
        [comparer.focused(i.answer, each, focus) for i, each in zip(items, comparisons, strict=True)]
    )
    variants, classes = (standard, np.hstack([standard, focused])), classes_of(items)
    cast = [cross_votes(features, classes, fold) for features in variants]
    variant, count = divmod(int(np.argmin([errors(each, classes) for each in cast])), len(NEIGHBOURS))
    accuracy = ((share_correct(cast[variant][count]) > 0.5) == is_correct(classes)).mean()
    return Memory(variants[variant], classes, NEIGHBOURS[count], size), float(accuracy)


def _cases(comic: Comic, items: Sequence[LabelledAnswer], language: Language) -> list[Case]:
    read: dict[object, list] = {}
    for item, reading in zip(items, read_with(comic, (item.answer for item in items), language), strict=True):
        read.setdefault(get_question_key(item.answer), []).append((item, reading))
    pairs = (zip(*members, strict=True) for members in read.values())
    return [
        Case(QuestionGrader([item.answer for item in gold], readings, UNFITTED), gold)
        for gold, readings in pairs
    ]


def _policy(cases: Sequence[Case]) -> ReviewPolicy:
    try:
        return after_marks(fit_review_policy(cases))
    except InputError:
        return UNFITTED


def _card(head: str, lines: Sequence[str]) -> str:
    return f"{head.rstrip()}\n\n## Training\n\n" + "".join(f"- {line}\n" for line in lines)
