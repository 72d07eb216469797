"""The texts that a scheme accepts, rejects or ignores."""

import re
from typing import cast

from rhema.grading.schemes.criteria import parse_value_range
from rhema.grading.schemes.parsing import notation
from rhema.grading.schemes.parsing.clauses import SchemeClause, split_clauses
from rhema.grading.schemes.parsing.draft import Directive, DirectiveKind, DraftItem, clean_text
from rhema.grading.schemes.variants import count_words, split_outside_brackets
from rhema.grading.schemes.vocabulary import compile_pattern

BRACKET = re.compile(r" ?(?<!\S)[(\[]((?:[^()\[\]]|\([^()]{0,100}\)){1,400}+)[)\]]")
_LIST_SEPARATOR = compile_pattern(r",? (?:or|oder) |, ")
INSTRUCTION = compile_pattern(r"""
    allows? (?:the|it|them|him|her|us|an?|\w+) (?:\w+ ){0,2}to \w|allow (?:for|time)\b
    |accepts? (?:an? )?(?:proton|electron)
""")
_ALL_OTHERS = compile_pattern(r"(?:all|any) other \w+|anything else|alle anderen \w+")


def split_directive_texts(text: str) -> list[str]:
    """Return the separate texts in the argument of a directive, without words such as "references to"."""
    parts = split_outside_brackets(clean_text(text), _LIST_SEPARATOR)
    if any(count_words(notation.DIRECTIVE_FILLER.sub("", part)) > 4 for part in parts):
        parts = split_outside_brackets(clean_text(text), re.compile(r", or | or (?=answers|responses)"))
    cleaned = (clean_text(notation.DIRECTIVE_FILLER.sub("", part)) for part in parts)
    return [part for part in cleaned if part and not _ALL_OTHERS.fullmatch(part)]


def refine_directive_kind(kind: DirectiveKind, text: str) -> DirectiveKind:
    """Return "ignore" for a rejection such as "X on its own", which does not cancel a right answer."""
    return "ignore" if kind == "reject" and notation.INSUFFICIENT.search(text) else kind


def extract_bracket_directives(item: DraftItem, question: str) -> list[Directive]:
    """Remove brackets such as "(allow X)" from the text of `item`, and return their directives."""
    directives: list[Directive] = []
    is_short = count_words(item.text) <= 3 or parse_value_range(item.text, question) is not None

    def extract_bracket(bracket: re.Match[str]) -> str:
        found: list[Directive] = []
        for clause in split_clauses(bracket[1]):
            match = notation.DIRECTIVE.match(clause.text)
            match = match or (notation.BRACKET_DIRECTIVE.match(clause.text) if is_short else None)
            trailing = notation.TRAILING_DIRECTIVE.search(clause.text) if is_short and not match else None
            if trailing:
                texts = split_directive_texts(clause.text[: trailing.start()])
                found.append(
                    Directive(
                        cast(DirectiveKind, trailing.lastgroup),
                        texts,
                        SchemeClause(clause.text, "inline"),
                        item,
                    )
                )
            elif match and not INSTRUCTION.match(clause.text):
                texts = split_directive_texts(clause.text[match.end() :])
                kind = refine_directive_kind(cast(DirectiveKind, match.lastgroup), clause.text)
                found.append(Directive(kind, texts, SchemeClause(clause.text, "inline"), item))
            elif found:
                found[-1].texts += split_directive_texts(clause.text)
            else:
                return bracket[0]
        directives.extend(found)
        return ""

    item.text = clean_text(BRACKET.sub(extract_bracket, item.text)) or item.text
    return directives
