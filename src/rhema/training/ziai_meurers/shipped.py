"""The recipes of the two shipped models."""

from pathlib import Path

from rhema.linguistics.cache import parse_cached
from rhema.text.language import LANGUAGES
from rhema.training.answers.splits import split_corpora
from rhema.training.ziai_meurers.corpora import load_corpora, targets
from rhema.training.ziai_meurers.train import by_language, train_comic, train_focus

_FOCUS_CARD = """# Classic focus model

The per-word classifier of Ziai & Meurers (2018) with contiguous focus, for English and German.
It holds a weight for each tag, relation and question form, and no word of any text.
Its scores are in rhema's `docs/focus.md`.

| corpus | labels | terms |
|---|---|---|
| SciEntsBank (Dzikovska et al. 2013), part of the training split | model-labelled | CC BY-SA 3.0 |
| SAF (Filighera et al. 2022), part of the German training split | model-labelled | MIT |
| 20 of the 24 question trees of Hesse (2021) | by people | MIT |
| model-written answers | model-labelled | the project's own |

It does not notice when an answer does not address the question.
"""
_COMIC_CARD = """# CoMiC

The k-nearest-neighbour grader of Ziai & Meurers (2018), for English and German.
It holds each training answer's overlap features and class, a copy of the classic focus model, and no word
of any text. Its scores are in rhema's `docs/ziai-meurers.md`.

| corpus | labels | terms |
|---|---|---|
| SciEntsBank and Beetle (Dzikovska et al. 2013), training splits | by people | CC BY-SA 3.0 |
| model-written answers, English and German | model-labelled | the project's own |

It counts shared words. It misses a right answer in other words, and does not see a negation or swapped roles.
"""


def build_focus(root: Path, output: Path) -> list[str]:
    """Leave out the answers on which the neural engine's focus is tested, so that both share a test."""
    splits = split_corpora(root)
    examples = [example for example in splits.train + splits.dev if example.focus is not None]
    scientsbank = next(corpus for corpus in load_corpora(root) if corpus.name == "SciEntsBank")
    data = by_language(examples + targets(scientsbank.train), None)
    return train_focus(data, output, _FOCUS_CARD, parser=parse_cached)


def build_comic(root: Path, output: Path) -> list[str]:
    """It takes its focus from the shipped focus model, so build that first.

    SAF is left out: its German answers are to six questions, and made the grades on other questions worse.
    """
    read = [corpus for corpus in load_corpora(root) if corpus.name != "SAF German"]
    data = {
        language: [e for corpus in read if corpus.language == language for e in corpus.train if e.graded]
        for language in LANGUAGES
    }
    return train_comic(data, output, _COMIC_CARD, parser=parse_cached)
