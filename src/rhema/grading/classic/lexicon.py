"""Synonyms and semantic types, from WordNet for English and OpenThesaurus for German."""

import os
import re
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Protocol

from platformdirs import user_data_path

from rhema.errors import ModelError
from rhema.i18n import Message

Keys = frozenset[str]

_PARTS = {"NOUN": "noun", "PROPN": "noun", "VERB": "verb", "ADJ": "adj", "ADV": "adv"}
#: WordNet lists a word's senses by frequency. The rare ones would link almost any two verbs.
_SENSES = 3
_HYPERNYM = re.compile(rb" (?:@i?|&) (\d{8}) ")
_REMARK = re.compile(r"\([^()]*\)")
#: In letters, for each part of a German compound.
_SHORTEST_PART = 4


class Lexicon(Hashable, Protocol):
    @property
    def size(self) -> int:
        """The number of entries, which tells one edition from another."""

    def knows(self, word: str) -> bool: ...

    def senses(self, lemma: str, pos: str) -> Keys:
        """Two words that share one of these are synonyms."""

    def types(self, lemma: str, pos: str) -> Keys:
        """Two words that share one of these are of one type."""


class WordNet:
    """Reads the files that wndb(5) describes. A synset's number is its byte offset in a data file."""

    def __init__(self, folder: Path) -> None:
        self._index, self._data = {}, {}
        for part in dict.fromkeys(_PARTS.values()):
            lines = (folder / f"index.{part}").read_text("utf-8").splitlines()
            self._index[part] = dict(line.split(" ", 1) for line in lines if not line.startswith(" "))
            self._data[part] = (folder / f"data.{part}").read_bytes()
        self.size = sum(map(len, self._index.values()))

    def knows(self, word: str) -> bool:
        return any(word in index for index in self._index.values())

    def senses(self, lemma: str, pos: str) -> Keys:
        part = _PARTS.get(pos, "")
        entry = self._index.get(part, {}).get(lemma, "").split()
        offsets = entry[-int(entry[1]) :] if entry else []
        return frozenset(f"{part} {offset}" for offset in offsets[:_SENSES])

    def types(self, lemma: str, pos: str) -> Keys:
        """The senses and their direct hypernyms. An adjective has none, so its cluster stands in."""
        found = set(senses := self.senses(lemma, pos))
        for part, offset in map(str.split, senses):
            data, start = self._data[part], int(offset)
            above = _HYPERNYM.findall(data, start, data.find(b"|", start))
            found.update(f"{part} {each.decode()}" for each in above)
        return frozenset(found)


class OpenThesaurus:
    """Reads the text edition: a line for each set of synonyms. It has no hierarchy, so compounds stand in."""

    def __init__(self, file: Path) -> None:
        self._senses: dict[str, list[str]] = defaultdict(list)
        for number, line in enumerate(file.read_text("utf-8").splitlines()):
            if not line.startswith("#"):
                for term in _REMARK.sub("", line).casefold().split(";"):
                    self._senses[term.strip()].append(str(number))
        self.size = len(self._senses)

    def knows(self, word: str) -> bool:
        return word in self._senses

    def senses(self, lemma: str, pos: str) -> Keys:
        return frozenset(self._senses.get(lemma, ()) if pos in _PARTS else ())

    def types(self, lemma: str, pos: str) -> Keys:
        """A noun and its compound's head: "Salzwasser" is a "Wasser"."""
        if _PARTS.get(pos) != "noun":
            return frozenset()
        tails = (lemma[start:] for start in range(_SHORTEST_PART, min(len(lemma) - _SHORTEST_PART + 1, 50)))
        return frozenset({lemma, next((tail for tail in tails if self.knows(tail)), lemma)})


@dataclass(frozen=True)
class _Source:
    name: str
    file: str
    #: Debian's package, and where it puts the file.
    package: str
    installed: Path
    address: str


SOURCES = {
    "en": _Source(
        "WordNet 3.0",
        "index.noun",
        "wordnet-base",
        Path("/usr/share/wordnet"),
        "https://wordnetcode.princeton.edu/3.0/WNdb-3.0.tar.gz",
    ),
    "de": _Source(
        "OpenThesaurus",
        "openthesaurus.txt",
        "openthesaurus-de-text",
        Path("/usr/share/openthesaurus-de"),
        "https://www.openthesaurus.de/export/OpenThesaurus-Textversion.zip",
    ),
}


def lexicon(language: str) -> Lexicon:
    """Open a language's lexicon. CoMiC never runs without it, since its grades would differ."""
    return _open(language, os.environ.get("RHEMA_LEXICONS"))


@cache
def _open(language: str, chosen: str | None) -> Lexicon:
    source = SOURCES[language]
    own = Path(chosen) if chosen else user_data_path("rhema", appauthor=False) / "lexicons"
    places = [own] if chosen else [own, source.installed]
    file = next((file for place in places for file in sorted(place.rglob(source.file))), None)
    if file is None:
        packaged = "" if chosen else Message("grading.lexicon_package", package=source.package)
        raise ModelError(
            "grading.lexicon_missing",
            name=source.name,
            url=source.address,
            directory=own,
            alternative=packaged,
        )
    try:
        return WordNet(file.parent) if language == "en" else OpenThesaurus(file)
    except (OSError, ValueError) as error:
        raise ModelError(
            "grading.lexicon_unreadable", name=source.name, directory=file.parent, cause=error
        ) from error
