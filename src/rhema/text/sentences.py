"""Sentence boundaries in English and German, as pupils type them."""

import re
from itertools import pairwise

from rhema.text.layout import split_paragraphs
from rhema.text.spans import Span

_ABBREVIATION = re.compile(
    r"mrs?|ms|dr|prof|st|jr|sr|vs|cf|al|approx|fig|vol|pp|dept|inc|gov|sen|mt|ca|bzw|vgl|mio|mrd|nr|abb|bspw"
    r"|evtl|ggf|inkl|sog|zb|hr|fr|jh|str|tel|abs|bzgl|insb|zzgl|geb|tsd|hrsg|chr",
    re.IGNORECASE,
)
#: Function words. Capitalised, they show that a sentence starts after an initial or an ordinal.
_SENTENCE_OPENER = re.compile(
    r"(?:The|This|That|These|Those|There(?:fore)?|Then|Thus|It|Its|I|He|She|We|They|You|My|Our|Their|His|Her"
    r"|An?|But|And|So|However|Also|Because|If|When|While|Although|In|On|For|Without|With|Many|Most|Some|No"
    r"|What|Why|How|Der|Die|Das|De[nm]|Dies\w*|Ein(?:e[mnrs]?)?|Er|Sie|Es|Ich|Wir|Man|Niemand|Jede[rs]?|Alle"
    r"|Viele|Des(?:halb|wegen)|Da(?:her|rum|durch|mit|bei|für|zu|nach|nn|von|gegen|ss)?|Außerdem|Zudem|Auch"
    r"|Aber|Doch|Jedoch|Denn(?:och)?|Trotzdem|Allerdings|Also|Somit|Und|Wenn|Weil|Obwohl|Ohne|Mit|Im|Am|Zum"
    r"|Für|Bei|Nur|Was|Wer|Wie|Warum|Hier|Heute|(?:Mein|Unser|Kein)(?:e[mnrs]?)?)(?![\w.])"
)
#: A German ordinal ("ab der 7. Klasse") follows an article, or a preposition that contains one.
_BEFORE_ORDINAL = re.compile(
    r"\b(?:de[rmns]|die|das|am|im|vom|zum|zur|beim|ins|ans|aufs|fürs|ab|bis|seit|als|und|oder"
    r"|(?:jed|dies|[msdk]?ein|ihr|unser|eue?r)(?:e[mnrs]?)?)\s+\Z",
    re.IGNORECASE,
)
_AFTER_ORDINAL = re.compile(
    r"(?:Januar|Februar|März|Mai|Juni|Juli|Oktober|Dezember|Klassen?|Jahrhunderts?|Jahrgang\w*|Weltkrieg\w*"
    r"|Geburtstag|Lebensjahr\w*|Schuljahr\w*|Halbjahr\w*|Stunde|Platz|Mal"
    r"|(?:April|August|September|November)(?= \d))\b"
)
#: A capital letter after these is a label or a unit, not an initial: "Plan B", "got an A", "20 °C", "12 V".
_BEFORE_LETTER_LABEL = re.compile(
    r"(?:\b(?:vitamine?|plan|type?|(?:blut)?gruppe|group|klasse|class|grade|note|option|variante|hepatitis"
    r"|generation|gen|punkt|point|teil|part|anhang|appendix|(?:got|gets?|earned|with|is|was) an?) "
    r"|° ?|\b\d{1,3} )\Z",
    re.IGNORECASE,
)
#: These can end a sentence, but not before a lower-case word.
_FINAL_ABBREVIATIONS = {"etc", "usw", "Std", "Min", "Sek", "Pkt", "Mill", "max", "min", "hrs"}
_ROMAN_NUMERAL = re.compile(r"[IVX]{2,5}")
#: The first half of "z. B.", "U.S." or "J. K.".
_LEADING_INITIAL = re.compile(r"(?<![\w'’])[^\W\d_]\.\s?\Z")
_TERMINATOR = re.compile(r"(?<![.!?…])([.!?…]++)[\"'“”‘’«»)\]⁰¹²³⁴-⁹]*+(\s*+)(?=[\"'„“‘‚«»(\[]*+(\w))")
_LAST_WORD = re.compile(r"[\w'’]+\Z")
_CONTEXT_LENGTH = 80


def split_sentences(text: str) -> list[Span]:
    """Return the sentences of `text`. None crosses a paragraph boundary."""
    return [
        sentence for paragraph in split_paragraphs(text) for sentence in split_paragraph_sentences(paragraph)
    ]


def split_paragraph_sentences(paragraph: Span) -> list[Span]:
    text = paragraph.text
    offsets = [0, *(match.end() for match in _TERMINATOR.finditer(text) if _ends_sentence(match)), len(text)]
    sentences = [(paragraph.start + start, text[start:end].rstrip()) for start, end in pairwise(offsets)]
    return [Span(start, start + len(sentence), sentence) for start, sentence in sentences if sentence]


def _ends_sentence(terminator: re.Match[str]) -> bool:
    punctuation, gap, next_character = terminator.groups()
    text = terminator.string
    context = text[max(0, terminator.start() - _CONTEXT_LENGTH) : terminator.start()]
    word = match[0] if (match := _LAST_WORD.search(context)) else ""
    before_word = context.removesuffix(word)
    if not gap and not (next_character.isupper() and word[-1:].islower()):
        return False  # "3.50", "example.org", "U.S."
    if next_character.islower() and (
        terminator[0].rstrip() != punctuation
        or punctuation.endswith(("..", "…"))
        or word in _FINAL_ABBREVIATIONS
    ):
        return False  # '"Why?" she asked', "well... maybe"
    if punctuation != ".":
        return True
    has_opener = bool(_SENTENCE_OPENER.match(text, terminator.end()))
    if word.isdecimal() and len(word) <= 3:
        if len(word) <= 2 and not before_word.strip():
            return False  # The number of a list item.
        is_ordinal = _BEFORE_ORDINAL.search(before_word) or _AFTER_ORDINAL.match(text, terminator.end())
        return has_opener or not is_ordinal
    if _ROMAN_NUMERAL.fullmatch(word):
        return not next_character.islower()  # "Wilhelm II. wollte"
    if len(word) == 1 and word.isalpha():
        precedes_word = (
            next_character.isupper() and text[terminator.end() + 1 : terminator.end() + 2].islower()
        )
        if word.isupper() and precedes_word and _BEFORE_LETTER_LABEL.search(before_word):
            return True
        # "Malcolm X. Deshalb", but not "John F. Kennedy" or "z. B. Die Zeit"
        return has_opener and bool(before_word.strip()) and not _LEADING_INITIAL.search(before_word)
    return not _ABBREVIATION.fullmatch(word)
