"""The content words of an answer, and the lexical differences that rule out an equal meaning."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from rhema.domain.answer import normalize_text

_TOKEN = re.compile(
    r"(?:(?<!\w)[-−])?[.,]?\d+(?:[.,]\d+)*|[^\W\d_]+(?:['’][^\W\d_]+)?|(?<![^\W\d_])-|[^\w\s.,;:!?\"'„“”‚‘’()-]"
)
_ENDING = re.compile(r"(?<=\w{3})(ing|ed|es|en|e|s|t)$")


def _split_words(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FILLERS = _split_words("""
    a an the is are be it it's its they they're this that that's these those there so then and because since
    of do does have has i think also just which will would
    der die das den dem des ein eine einen einem einer eines ist sind es sie er dies diese dieser dieses und
    weil da denn dass hat haben ich denke glaube auch dann sich man
""")
_NEGATIONS = _split_words("""
    no not never none nothing nobody nowhere neither nor without cannot hardly barely scarcely false untrue
    dont doesnt didnt isnt arent wasnt werent cant couldnt wont wouldnt shouldnt hasnt havent hadnt aint non
    lack lacks lacking fail fails failed unable absent
    nein nicht nich nichts nix nie niemals niemand nirgends kein keine keinen keinem keiner keines keins
    keinerlei keineswegs weder ohne kaum falsch fehlt fehlen
""")
_NEGATING_PREFIXES = ("un", "in", "im", "ir", "il", "non", "dis", "a", "an", "anti", "nicht")
_SMALL_NUMBER_WORDS = (
    "zero one two three four five six seven eight nine ten eleven twelve",
    "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
)
_DIGITS = {word: str(value) for words in _SMALL_NUMBER_WORDS for value, word in enumerate(words.split())}
_NUMBER_WORD = re.compile(
    r"(thir|four|fif|six|seven|eigh|nine)teen|(twen|thir|for|fif|six|seven|eigh|nine)ty|(hundred|thousand"
    r"|[mb]illion|dozen|third|quarter|fourth|fifth|tenth)s?|half|once|twice|double|triple|first|second"
    r"|\w*(zehn|zwanzig|drei(ß|ss)ig|(vier|fünf|sech|sieb|acht|neun)zig|hundert|tausend|millionen|milliarden?)"
    r"|(ein|zwei|drei|vier|fünf)(mal|fach\w*)|halbe?[nmrs]?|hälfte|drittel|viertel|doppelt\w*"
    r"|(erst|zweit|dritt|viert)e[nmrs]?|[½⅓⅔¼¾²³]"
)
#: Prepositions, with the semantic role that each assigns to the next word.
_ROLES = {
    word: role
    for role, words in {
        "agent": "by von vom durch",
        "source": "from aus",
        "goal": "to into nach zu zum zur",
        "standard": "than als",
    }.items()
    for word in words.split()
}
_CASES = _split_words("der den dem")


@dataclass(frozen=True)
class ContentWords:
    #: Stems in order, without fillers.
    words: tuple[str, ...]
    #: The numbers, and each negation with the word that follows it.
    facts: tuple[str, ...]
    #: For each stem, the preposition and the German article before it.
    roles: Mapping[str, tuple[str, str]]
    stems: frozenset[str]


def extract_content_words(text: str) -> ContentWords:
    words: list[str] = []
    facts: list[str] = []
    roles: dict[str, tuple[str, str]] = {}
    role = case = ""
    for index, token in enumerate(_TOKEN.findall(normalize_text(text))):
        lower = token.lower().replace("’", "'")
        # Inside a sentence, a capital A is a name, as in "bulb A".
        if lower in _FILLERS and not (token == "A" and index):
            case = lower if lower in _CASES else case
            continue
        word = "not" if lower in _NEGATIONS or lower.endswith("n't") else _stem_token(token)
        if words[-1:] == ["not"]:
            facts.append(word)
        if word == "not" or word[-1].isdigit() or _NUMBER_WORD.fullmatch(lower):
            facts.append(word)
        words.append(word)
        roles.setdefault(word, (role, case))
        role, case = _ROLES.get(lower, ""), ""
    return ContentWords(tuple(words), tuple(facts), roles, frozenset(roles))


def _stem_token(token: str) -> str:
    if token[-1].isdigit():
        return token.replace("−", "-")
    # Case tells apart units, formulas and genotypes: mW and MW, CO and Co, Aa and AA.
    is_plain = token.islower() or len(token) > 4 or (token.istitle() and len(token) > 2)
    lower = token.lower()
    return _DIGITS.get(lower) or (_ENDING.sub("", lower) if is_plain else token)


def has_lexical_conflict(first: ContentWords, second: ContentWords) -> bool:
    """Return whether two answers differ by a negation, a number or swapped roles."""
    if first.facts != second.facts:
        return True
    shared = first.roles.keys() & second.roles.keys()
    for word in shared:
        (role, case), (other_role, other_case) = first.roles[word], second.roles[word]
        if role != other_role or (case and other_case and case != other_case):
            return True
    short, long = sorted(
        ([word for word in side.words if word in shared] for side in (first, second)), key=len
    )
    remaining = iter(long)
    if not all(word in remaining for word in short):
        return True
    differing = first.roles.keys() ^ second.roles.keys()
    return any(prefix + word in differing for word in differing for prefix in _NEGATING_PREFIXES)


def compute_word_overlap(first: ContentWords, second: ContentWords) -> float:
    """Return the share of their stems that two answers have in common."""
    union_size = len(first.roles.keys() | second.roles.keys())
    return len(first.roles.keys() & second.roles.keys()) / union_size if union_size else 1.0
