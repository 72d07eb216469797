"""The share of `data/schemes` that the parser reads exactly.

python benchmarks/mark_schemes.py [dev|test] [--failures]
"""

import argparse
import hashlib
import json
from pathlib import Path
from typing import Any

from rhema.domain.mark_scheme import ChoiceCriterion, Criterion, LevelCriterion, MarkScheme, NumericCriterion
from rhema.grading.schemes.parser import parse_mark_scheme

CORPUS_PATH = Path(__file__).parents[1] / "data" / "schemes" / "schemes.jsonl"


def load_examples(split: str) -> list[dict[str, Any]]:
    """Return the examples of `split`. A third, chosen by the hash of the text, is "test"."""
    examples = map(json.loads, CORPUS_PATH.read_text("utf-8").splitlines())
    return [
        example
        for example in examples
        if (hashlib.sha256(example["text"].encode()).digest()[0] % 3 == 0) == (split == "test")
    ]


def _drop_empty(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value or name == "max_points"}


def _summarize_criterion(criterion: Criterion) -> dict[str, Any]:
    summary: dict[str, Any] = {"points": criterion.points, "requires": list(criterion.required_ids)}
    summary["accept"] = list(getattr(criterion, "accepted_texts", ()))
    summary |= {name: getattr(criterion, name, None) for name in ("cap_if_met", "cap_if_absent")}
    match criterion:
        case ChoiceCriterion():
            summary["letters"] = list(criterion.correct_letters)
        case LevelCriterion():
            summary["min_points"] = criterion.min_points
        case NumericCriterion():
            summary["unit"] = criterion.unit
            summary["number"] = [criterion.minimum, criterion.maximum] if criterion.kind == "number" else None
        case _:
            summary["text"] = criterion.text.removesuffix(".")
    return _drop_empty(summary)


def summarize_scheme(scheme: MarkScheme) -> dict[str, Any]:
    """Return `scheme` in the shape of an example's "expected". Terms and statements are not told apart."""
    groups = [
        {
            "max_points": group.max_points,
            "points_by_count": list(group.points_by_count),
            "criteria": [_summarize_criterion(criterion) for criterion in group.criteria],
        }
        for group in scheme.criterion_groups
    ]
    rejected = [text for criterion in scheme.criteria for text in getattr(criterion, "rejected_texts", ())]
    return _drop_empty(
        {
            "groups": [_drop_empty(group) for group in groups],
            "reject": [*rejected, *scheme.rejected_texts],
            "ignore": list(scheme.ignored_texts),
            "accepts_unlisted": scheme.accepts_unlisted,
            "has_unparsed": bool(scheme.unparsed_texts),
            "has_alternative_groups": scheme.has_alternative_groups,
            "is_plain": scheme.is_plain,
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", nargs="?", choices=["dev", "test"], default="test")
    parser.add_argument("--failures", action="store_true", help="print each scheme that is not read exactly")
    arguments = parser.parse_args()
    examples = load_examples(arguments.split)
    exact_count = flagged_count = 0
    for example in examples:
        scheme = parse_mark_scheme(
            example["text"], question=example["question"], max_points=example["points"]
        )
        summary = summarize_scheme(scheme)
        if summary == example["expected"]:
            exact_count += 1
            continue
        flagged_count += bool(scheme.unparsed_texts)
        if arguments.failures:
            print(f"{example['text']!r}\n    {json.dumps(summary, ensure_ascii=False)}")
    print(f"{arguments.split}: {exact_count} of {len(examples)} exact; {flagged_count} others are flagged")


if __name__ == "__main__":
    main()
