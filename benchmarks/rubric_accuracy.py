"""Suggested rubric totals on ArgRewrite, and content criteria on VerAs.

python -m benchmarks.rubric_accuracy levels CORPORA/essays/argrewrite dev|test
python -m benchmarks.rubric_accuracy content CORPORA/essays/veras [ESSAY_COUNT]
"""

import json
import random
import sys
from pathlib import Path

import numpy as np

from rhema import Essay, parse_essays
from rhema.argument.rubric import MIN_CONTENT_PROBABILITY
from rhema.argument.rubric.content import find_content_matches
from rhema.argument.rubric.suggestions import MIN_MARKED_ESSAY_COUNT, suggest_marks
from rhema.domain.rubric import Rubric, RubricCriterion, RubricLevel

TRIAL_COUNT = 100


def read_rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def measure_levels(rows: list[dict], essays: list[Essay]) -> dict[str, float]:
    """Return mean correlations with the raters' mean total, over random choices of ten marked essays."""
    levels = tuple(RubricLevel(float(points), descriptor="-") for points in range(1, 5))
    rubric = Rubric(tuple(RubricCriterion(name, name, levels) for name in rows[0]["mean"]))
    rng, trials = random.Random(0), []
    for trial in range(TRIAL_COUNT):
        marked = rng.sample(range(len(rows)), MIN_MARKED_ESSAY_COUNT)
        rest = [index for index in range(len(rows)) if index not in marked]
        totals = {"length": [len(essays[index].text.split()) for index in rest]}
        for name, examples in {
            "learnt from the raters' mean": [(essays[i], rows[i]["mean"]) for i in marked],
            "learnt from one rater": [(essays[i], rows[i]["raters"][trial % 2]) for i in marked],
        }.items():
            totals[name] = [sum(suggest_marks(essays[i], rubric, examples).values()) for i in rest]
        expected = [sum(rows[index]["mean"].values()) for index in rest]
        trials.append({name: np.corrcoef(values, expected)[0, 1] for name, values in totals.items()})
    return {name: float(np.mean([trial[name] for trial in trials])) for name in trials[0]}


def measure_content(directory: Path, essay_count: int) -> dict[str, float]:
    """Compare the probability of each main idea with whether people found it in the essay."""
    ideas = {scheme["essay"]: scheme["ideas"] for scheme in read_rows(directory / "schemes.jsonl")}
    pairs = []
    for row in random.Random(0).sample(read_rows(directory / "essays.jsonl"), essay_count):
        matches = find_content_matches(Essay(row["id"], "en", row["text"]), ideas[row["essay"]])
        pairs += zip((match.probability for match in matches.values()), row["ideas"], strict=True)
    probabilities, labels = np.array(pairs).T
    return {
        "stated according to people": labels.mean(),
        "agreement at probability 0.5": ((probabilities >= 0.5) == labels).mean(),
        "stated ideas with a sentence shown": (probabilities[labels == 1] >= MIN_CONTENT_PROBABILITY).mean(),
    }


def main(task: str, directory: str, option: str = "") -> None:
    if task == "content":
        results = measure_content(Path(directory), int(option or 215))
    else:
        drafts = read_rows(Path(directory) / "drafts.jsonl")
        first_drafts = (row for row in drafts if row["draft"] == 1 and row["raters"])
        rows = [row for row in first_drafts if row["writer"] % 2 == (option != "test")]
        results = measure_levels(rows, list(parse_essays([row["text"] for row in rows], language="en")))
    for name, value in results.items():
        print(f"{value:.2f}  {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
