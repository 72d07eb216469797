"""An evaluation of essay maps as plain text."""

from collections.abc import Iterator

from rhema.argument.evaluation import EssayEvaluation, Share
from rhema.argument.metrics import Counts
from rhema.argument.part_metrics import PartScore
from rhema.text.printable import sanitize_terminal_text

_ROW = "{:<24}{:>7}{:>7}{:>7}  {:<12}{:>7}{:>7}{:>7}"
_SCORER_NAMES = {"eger": "Eger et al. 2017", "morio": "Morio et al. 2022", "persing-ng": "Persing & Ng 2016"}
_MATCH_NAMES = {"exact": "exact spans", "half": "over half of the tokens"}


def format_essay_evaluation(evaluation: EssayEvaluation) -> str:
    return "".join(f"{line}\n" for line in _generate_lines(evaluation))


def _generate_lines(evaluation: EssayEvaluation) -> Iterator[str]:
    for result in evaluation.scores:
        yield f"{_SCORER_NAMES[result.scorer]}, {_MATCH_NAMES[result.match]}"
        yield _ROW.format("", "P", "R", "F1", "95% of F1", "TP", "FP", "FN")
        for name, task in ("components", result.components), ("relations", result.relations):
            if task is None:
                yield f"{name:<24}not in the gold labels"
            else:
                yield _format_counts(name, task.overall)
                yield from (_format_counts(f"  {label}", counts) for label, counts in task.classes.items())
        yield ""
    if evaluation.parts:
        yield from _generate_part_lines(evaluation.parts)
    if evaluation.thesis.total:
        yield _format_share("Thesis on top", evaluation.thesis)
    for name, shares in ("Precision", evaluation.feedback), ("Recall", evaluation.feedback_recall):
        if shares:
            yield f"{name} of feedback"
            yield from (_format_share(f"  {sanitize_terminal_text(kind)}", s) for kind, s in shares.items())
    yield ""
    yield sanitize_terminal_text(evaluation.signature)


def _generate_part_lines(score: PartScore) -> Iterator[str]:
    yield "Parts, half of each span shared"
    yield _ROW.format("", "P", "R", "F1", "", "TP", "FP", "FN")
    yield from (_format_counts(name, counts) for name, counts in score.types.items())
    yield f"{'macro-F1':<38}{_format_percent(score.macro_f1):>7}"
    yield ""
    yield "Graph against parts, half of the shorter span shared"
    yield _format_counts("any major claim", score.position)
    yield _format_counts("first major claim", score.thesis)
    yield _format_counts("supporting claims", score.supporting_claims)
    yield _format_counts("essays: counterclaim", score.counterclaim_essays)
    yield ""


def _format_counts(name: str, counts: Counts) -> str:
    interval = "-".join(map(_format_percent, counts.interval or ()))
    figures = map(_format_percent, (counts.precision, counts.recall, counts.f1))
    return _ROW.format(name, *figures, interval, counts.tp, counts.fp, counts.fn)


def _format_share(name: str, share: Share) -> str:
    return f"{name:<32}{_format_percent(share.share):>6}  ({share.right} of {share.total})"


def _format_percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"
