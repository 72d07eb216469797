"""Links between the changed sentences of two drafts, against people's links in ArgRewrite.

python -m benchmarks.draft_alignment CORPORA [--split test]

Writers with an odd number are the dev split. A link between identical sentences is not counted.
"""

import argparse
import json
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from pathlib import Path

from rhema.argument.sentence_alignment import Link, align_sentences


def align_with_difflib(old: Sequence[str], new: Sequence[str]) -> Iterable[Link]:
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(
        None, old, new, autojunk=False
    ).get_opcodes():
        yield from zip(range(old_start, old_end), range(new_start, new_end), strict=False)


def score_links(records: list[dict], align: Callable[..., Iterable[Link]]) -> tuple[float, float, float]:
    """Return the micro-averaged precision, recall and F1, in percent."""
    expected, actual = set(), set()
    for record in records:
        old, new = record["old"], record["new"]
        for result, links in (expected, record["links"]), (actual, align(old, new)):
            result |= {(record["writer"], i, j) for i, j in links if old[i].split() != new[j].split()}
    matches = 100 * len(expected & actual)
    return matches / len(actual), matches / len(expected), 2 * matches / (len(actual) + len(expected))


def load_split(corpora: Path, split: str) -> list[dict]:
    lines = (corpora / "essays/argrewrite/alignments.jsonl").read_text("utf-8").splitlines()
    return [record for record in map(json.loads, lines) if record["writer"] % 2 == (split == "dev")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    arguments = parser.parse_args()
    records = load_split(arguments.corpora, arguments.split)
    print(f"{arguments.split}, {len(records)} writers")
    for name, align in ("difflib", align_with_difflib), ("rhema", align_sentences):
        print("{}: precision {:.1f}, recall {:.1f}, F1 {:.1f}".format(name, *score_links(records, align)))


if __name__ == "__main__":
    main()
