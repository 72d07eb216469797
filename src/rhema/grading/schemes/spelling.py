"""Whether a word is a misspelling of a term, or another term that looks like it."""

import re
import unicodedata
from enum import IntEnum
from functools import cache, lru_cache

from rapidfuzz.distance import OSA
from spellchecker import SpellChecker


class Similarity(IntEnum):
    DIFFERENT = 0
    #: Another technical term, such as "ethene" for "ethane".
    LOOK_ALIKE = 1
    #: Either a bad misspelling or another word.
    UNCERTAIN = 2
    MISSPELT = 3
    INFLECTED = 4
    EQUAL = 5


_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_PHONETIC_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        ("ph|v", "f"),
        ("(?:[tsz]i|sh)[ou]n", "son"),
        ("sch|sh", "s"),
        ("qu|kw", "kf"),
        ("c(?=[eiy])|t?z", "s"),
        ("c[kh]?", "k"),
        ("x", "ks"),
        ("(?<=.)h", ""),
        ("ie|y", "i"),
        ("ae", "e"),
        (r"(.)\1+", r"\1"),
    )
]
_ROMAN_NUMERAL = re.compile("[ivx]{1,6}")
_VARIANT_LETTERS = str.maketrans("zks", "ccc")
_VOICING = str.maketrans("bdg", "ptk")
_ENDINGS = frozenset(["", "s", "es", "e", "en", "n", "er", "em", "ed", "ing", "d"])
# Two words that differ only by two affixes of one set are different terms.
_PREFIX_SETS = [
    prefixes.split(",")
    for prefixes in (
        ",a,an,un,in,im,ir,non,re,de,dis,anti,ex,pre,pro,sub,mono,di,tri,poly,gegen,nicht",
        "hyper,hypo",
        "endo,exo,ekto,ecto",
        "intra,inter,extra",
        "micro,macro,mikro,makro",
        "im,ex,e",
        "af,ef",
        "ab,ad",
        "homo,hetero",
        "meth,eth,prop,but",
    )
]
_SUFFIX_SETS = [
    suffixes.split(",")
    for suffixes in (
        "ane,ene,yne,anol,anal,anone,yl",
        "an,en,in,anol,anal,anon,yl",
        "ide,ate,ite,ine",
        "id,at,it",
        "ose,ase",
        "ic,ous",
        "phil,phob,philic,phobic",
    )
]
_CONFUSED_TERM_TABLE = """
    mitosis meiosis, mitose meiose, glycogen glucagon, glykogen glukagon glucagon, ureter urethra uterus,
    austria australia, proton photon protein, neutron neuron nephron, fission fusion, thymine thiamine,
    reflection refraction diffraction, transcription translation transpiration, transkription translation,
    chloroplast chromoplast chlorophyll, adenine adenosine, cytosine cysteine, nucleus nucleolus,
    centriole centromere centrosome, slovakia slovenia, slowakei slowenien, niger nigeria, ileum ilium,
    magnesium manganese, kalium kalzium, kalium calcium, latitude altitude longitude, affect effect,
    desert dessert, anion cation, anion kation, konvex konkav, convex concave, conduction convection,
    condensation compensation, perimeter parameter, anapher epipher, artery arteriole
"""
_CONFUSED_TERMS = [frozenset(terms.split()) for terms in _CONFUSED_TERM_TABLE.split(",")]


def fold_word(word: str) -> str:
    """Return `word` in lower case, with umlauts spelt out and without other accents."""
    word = unicodedata.normalize("NFKC", word).casefold().translate(_UMLAUTS)
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


@cache
def _load_dictionary(is_german: bool) -> SpellChecker:
    return SpellChecker(language="de" if is_german else "en")


def is_other_word(word: str, term: str, is_german: bool) -> bool:
    """Return whether `word` is a dictionary word that is no spelling variant of `term`, as "sulphur" is."""
    word_key, term_key = (
        re.sub("our$", "or", re.sub("re$", "er", fold_word(text)))
        .translate(_VARIANT_LETTERS)
        .replace("ph", "f")
        for text in (word, term)
    )
    return word_key != term_key and word in _load_dictionary(is_german)


@lru_cache(maxsize=65536)
def _compute_phonetic_key(word: str) -> str:
    for pattern, replacement in _PHONETIC_RULES:
        word = pattern.sub(replacement, word)
    return word


def _is_inflection(word: str, term: str) -> bool:
    if min(word, term, key=len).removesuffix("y") + "ies" == max(word, term, key=len):
        return True
    return any(
        term.endswith(ending)
        and len(stem := term.removesuffix(ending)) >= (4 if ending else 3)
        and word.startswith(stem)
        and word[len(stem) :] in (_ENDINGS if len(stem) > 3 else ("s",))
        for ending in _ENDINGS
    )


def _is_look_alike(word: str, term: str) -> bool:
    if any({word, term} <= terms for terms in _CONFUSED_TERMS):
        return True
    word, term = (text[:-1] if text.endswith(("es", "ns", "ls")) else text for text in (word, term))
    if word == term:
        return False
    for affix_sets, remove_affix in ((_PREFIX_SETS, str.removeprefix), (_SUFFIX_SETS, str.removesuffix)):
        for affixes in affix_sets:
            word_stems, term_stems = (
                {stem for affix in affixes if (stem := remove_affix(text, affix)) != text or not affix}
                for text in (word, term)
            )
            if any(len(stem) >= 3 for stem in word_stems & term_stems):
                return True
    return False


@lru_cache(maxsize=262144)
def compare_words(word: str, term: str) -> Similarity:
    """Compare two words that `fold_word` returned."""
    if word == term:
        return Similarity.EQUAL
    if _ROMAN_NUMERAL.fullmatch(word) and _ROMAN_NUMERAL.fullmatch(term):
        return Similarity.LOOK_ALIKE
    if abs(len(word) - len(term)) > 5 or len(term) < 3 or not (word.isalpha() and term.isalpha()):
        return Similarity.DIFFERENT
    if OSA.distance(word, term, score_cutoff=6) > max(2, 0.5 * len(term)):
        return Similarity.DIFFERENT
    word_key, term_key = _compute_phonetic_key(word), _compute_phonetic_key(term)
    if word_key != term_key and len(term) > 4 and _is_look_alike(word, term):
        return Similarity.LOOK_ALIKE
    if _is_inflection(word, term):
        return Similarity.INFLECTED
    if word_key == term_key:
        return Similarity.MISSPELT if len(term) > 4 else Similarity.UNCERTAIN
    if len(term) < 5:
        return Similarity.DIFFERENT
    distance = min(OSA.distance(word, term), OSA.distance(word_key, term_key))
    word_consonants, term_consonants = (
        re.sub("[aeiou]", "", key.translate(_VOICING)) for key in (word_key, term_key)
    )
    has_same_consonants = word_consonants == term_consonants
    is_slip = len(word) != len(term) or sorted(word) == sorted(term)
    if word_consonants[:1] != term_consonants[:1]:
        return Similarity.UNCERTAIN if distance == 1 else Similarity.DIFFERENT
    if distance == 1 and (len(term) >= 9 or (len(term) >= 6 and (has_same_consonants or is_slip))):
        return Similarity.MISSPELT
    if distance == 2 and (len(term) >= 12 or (len(term) >= 9 and has_same_consonants)):
        return Similarity.MISSPELT
    return Similarity.UNCERTAIN if distance <= 1 + len(term) // 7 else Similarity.DIFFERENT
