"""The wordings that a criterion's text stands for, given its slashes and optional words."""

import re
from functools import lru_cache

from rhema.grading.schemes.vocabulary import FILLER_WORDS, compile_pattern

MAX_VARIANT_COUNT = 32
MAX_TERM_WORD_COUNT = 4

_ENCLOSED = re.compile(
    r"\((?:[^()]|\([^()]{0,200}\)){0,400}+\)|\[[^\[\]]{0,400}\]|„[^„“”\"]{0,200}[“”\"]|“[^“”]{0,200}”"
)
_WHOLE_ALTERNATIVE = re.compile(r" ?// ?|,? (?:OR|ODER) ")
_SPACED_SLASH = re.compile(r" / ?|/ | (?:and/or|und/oder|bzw\.) ")
_TIGHT_SLASH = re.compile(r"(?<=[^\W\d_]{2}[a-zäöüß])(?<!\band)(?<!\bund)/(?=[^\W\d_][a-zäöüß]{2})")
_DISJUNCTION = re.compile(r",? (?:or|oder) ")
_OPTIONAL = re.compile(r"(?<![^\s])\(([^()=+]{1,120})\)|(?<=[a-zäöü]{3})\(([a-z]{1,3})\)")
EXAMPLE_PREFIX = (
    r"(?:e\.? ?g\b\.?|for example|for instance|such as"
    r"|z\. ?b\.|zb\b|zum beispiel|bspw\.|beispielsweise)[,:]? ?"
)
_EXAMPLE = compile_pattern(rf",? (?:{EXAMPLE_PREFIX})(?:that |dass )?")
_BRACKET_ALTERNATIVES = compile_pattern(rf"(?:{EXAMPLE_PREFIX}|(?:or|oder|bzw\.|=|i\.e\.) )")


def mask_enclosed_text(text: str) -> str:
    """Return `text` with the content of brackets and quotation marks replaced by as many letters X."""
    return _ENCLOSED.sub(lambda match: match[0][0] + "X" * (len(match[0]) - 2) + match[0][-1], text)


def split_outside_brackets(text: str, separator: re.Pattern[str]) -> list[str]:
    """Return the non-empty parts of `text` between the matches of `separator` that no bracket encloses."""
    parts, start = [], 0
    for match in separator.finditer(mask_enclosed_text(text)):
        parts.append(text[start : match.start()])
        start = match.end()
    return [part.strip() for part in [*parts, text[start:]] if part.strip()]


def count_words(text: str) -> int:
    """Return the number of words of `text` outside brackets, without filler words."""
    return sum(word.lower() not in FILLER_WORDS for word in _OPTIONAL.sub("", text).split())


def _expand_optional_words(text: str) -> list[str]:
    """Return `text` with and without its bracketed words, and the examples or synonyms in its brackets."""
    alternatives = []

    def keep_optional(match: re.Match[str]) -> str:
        content = match[1] or match[2]
        prefix = _BRACKET_ALTERNATIVES.match(content)
        if prefix or (", " in content and match.start()):
            alternatives.extend(re.split(r", | / | or | oder ", content[prefix.end() if prefix else 0 :]))
            return ""
        return content

    complete = _OPTIONAL.sub(keep_optional, text)
    # "(Kern-)Schatten" is one word.
    complete = re.sub(r"(?<=\w)-(?=[A-ZÄÖÜ])", "", complete) if "-)" in text else complete
    return [" ".join(variant.split()) for variant in (complete, _OPTIONAL.sub("", text), *alternatives)]


def _split_slashes(text: str, is_plain: bool) -> list[str]:
    if re.search(r"=|\d ?/ ?\d", text) and not re.search(r"[^\W\d]{4}", text):
        return [text]  # A division.
    parts = split_outside_brackets(text, _SPACED_SLASH)
    if len(parts) == 1 and not is_plain:
        parts = split_outside_brackets(text, _TIGHT_SLASH)
    return parts


def _share_context(parts: list[str]) -> list[str]:
    """Return the readings in which a slash replaces one word: "turns milky / cloudy" has "turns cloudy"."""
    first, last = parts[0].split(), parts[-1].split()
    if len(parts) < 2 or any(" " in part for part in parts[1:-1]):
        return []
    return [" ".join([*first[:-1], word, *last[1:]]) for word in (first[-1], *parts[1:-1], last[0])]


@lru_cache(maxsize=8192)
def expand_variants(text: str, is_plain: bool = False) -> tuple[str, ...]:
    """Return every wording that `text` allows. In a plain reference, "input/output" is one wording."""
    variants: list[str] = []
    for alternative in split_outside_brackets(text, _WHOLE_ALTERNATIVE):
        for example in split_outside_brackets(alternative, _EXAMPLE):
            parts = _split_slashes(example, is_plain)
            is_single_word = [" " not in part for part in parts]
            parts += _share_context(parts) if parts and (is_single_word[0] or is_single_word[-1]) else []
            for part in parts[:MAX_VARIANT_COUNT]:
                choices = split_outside_brackets(part, _DISJUNCTION)
                is_short = all(count_words(choice) <= 3 and "," not in choice for choice in choices)
                if is_short and not any(choice.endswith("-") for choice in choices):
                    variants += [variant for choice in choices for variant in _expand_optional_words(choice)]
                else:
                    variants += _expand_optional_words(part)
    return tuple(dict.fromkeys(filter(None, variants)))[:MAX_VARIANT_COUNT]


@lru_cache(maxsize=8192)
def expand_statements(text: str) -> tuple[str, ...]:
    """Return the wordings of `text` that are complete enough for the model to judge."""
    statements: list[str] = []
    for alternative in split_outside_brackets(text, _WHOLE_ALTERNATIVE):
        for example in split_outside_brackets(alternative, _EXAMPLE):
            parts = _split_slashes(example, is_plain=False)
            lengths = [len(_OPTIONAL.sub("", part).split()) for part in parts]
            if len(parts) > 1 and max(lengths) > 2 and min(lengths) == 1:
                parts = _share_context(parts) or parts
            for part in parts[:MAX_VARIANT_COUNT]:
                complete, required, *alternatives = _expand_optional_words(part)
                statements += [required, complete, *alternatives]
    return tuple(dict.fromkeys(filter(None, statements)))[:MAX_VARIANT_COUNT]
