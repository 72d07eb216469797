"""Language detection, for English and German."""

from functools import cache
from typing import Any, Literal

from rhema.errors import InputError
from rhema.text.words import find_words

Language = Literal["en", "de"]
LANGUAGES: tuple[Language, ...] = ("en", "de")

# Frequent words that the other language, and its neighbours, rarely use.
_STOP_WORDS: dict[Language, frozenset[str]] = {
    "en": frozenset(
        "the and that you it with they this not are would should because what why how which their there be "  # noqa: SIM905
        "from does can if or but your our when about hi hello".split()
    ),
    "de": frozenset(
        "und ist nicht ein eine sich auch ich wir mit für dass weil warum wird werden sind auf von zu sie "  # noqa: SIM905
        "nach aber oder wenn welche einen einem einer kann zum zur hallo".split()
    ),
}
# Where the choice is only between the two, words count too that German shares with its other neighbours.
_EXTENDED_STOP_WORDS: dict[Language, frozenset[str]] = {
    "en": _STOP_WORDS["en"],
    "de": _STOP_WORDS["de"]
    | set("der das dem den des es er im als aus bei durch wie wo wer kein keine".split()),  # noqa: SIM905
}
_SAMPLE_LENGTH = 4000
#: Below this many bytes no identifier is reliable, so no text is refused.
_MIN_IDENTIFIABLE_BYTES = 60


def check_language(language: str | None) -> None:
    """Raise `InputError` unless `language` is one of `LANGUAGES`, or None for detection."""
    if language not in (None, *LANGUAGES):
        raise InputError("document.invalid_language", language=language)


def detect_language(text: str) -> Language:
    """Return the text's language, or raise InputError if it is clearly neither English nor German."""
    words, counts = _count_stop_words(text, _STOP_WORDS)
    best = max(LANGUAGES, key=counts.__getitem__)
    sample = " ".join(words)
    may_be_foreign = len(sample.encode()) >= _MIN_IDENTIFIABLE_BYTES and counts[best] < 0.05 * len(words)
    # Most texts are settled here, which spares loading the identifier.
    if not words or (counts["en"] != counts["de"] and not may_be_foreign):
        return best
    ranked = [language for language, _ in _load_identifier().rank(sample)]
    if may_be_foreign and ranked[0] not in LANGUAGES:
        raise InputError(
            "document.unsupported_language", language=ranked[0], option="--language", choices=LANGUAGES
        )
    return min(LANGUAGES, key=lambda language: (-counts[language], ranked.index(language)))


def detect_unambiguous_language(text: str) -> Language | None:
    """Return the language that the text's common words leave no doubt about, if there is one."""
    words, counts = _count_stop_words(text, _EXTENDED_STOP_WORDS)
    is_unambiguous = max(counts.values()) >= max(2, 0.1 * len(words), 3 * min(counts.values()))
    return max(LANGUAGES, key=counts.__getitem__) if is_unambiguous else None


def _count_stop_words(
    text: str, stop_words: dict[Language, frozenset[str]]
) -> tuple[list[str], dict[Language, int]]:
    middle = max(0, (len(text) - _SAMPLE_LENGTH) // 2)
    words = [word.text.lower() for word in find_words(text[middle : middle + _SAMPLE_LENGTH])]
    return words, {language: sum(word in stop_words[language] for word in words) for language in LANGUAGES}


@cache
def _load_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
