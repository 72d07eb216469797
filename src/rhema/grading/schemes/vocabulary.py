"""English and German word lists, and what a question's wording says about its answer."""

import re


def create_word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Compile a case-insensitive pattern. Line breaks in `pattern`, and the indent after them, are layout."""
    return re.compile(re.sub(r"\n(?: {4})*", "", pattern), re.IGNORECASE)


CARDINALS = {
    word: value
    for words in (
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
        "sixteen seventeen eighteen nineteen twenty",
        "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn vierzehn fünfzehn "
        "sechzehn siebzehn achtzehn neunzehn zwanzig",
    )
    for value, word in enumerate(words.split())
}
ARTICLES = create_word_set("a an the der die das den dem des ein eine einen einem einer eines")
PREPOSITIONS = create_word_set("""
    in on at by of to for from with as into through via during
    im am an auf bei beim von vom zu zum zur für mit aus durch als ins
""")
#: Words that add nothing to a short answer.
FILLER_WORDS = (
    ARTICLES
    | PREPOSITIONS
    | create_word_set("""
    it its s is are was were be they this that these there he she i you we think believe guess would answer
    called named known name use used uses using and also so then both process option letter probably has have
    es ist sind war waren sie er dies ich man wir denke glaube antwort lösung heißt heisst heißen nennt sich
    und auch sowie dann also wird werden handelt um vorgang buchstabe wahrscheinlich hat haben dass
""")
)
NEGATIONS = create_word_set("""
    no not never neither nor without cannot isnt arent wasnt werent dont doesnt didnt cant wont lack except
    instead rather non nicht kein keine keinen keinem keiner nie niemals ohne weder statt anstatt außer
""")
DISJUNCTION = compile_pattern(r"\b(?:or|oder|maybe|perhaps|vielleicht|evtl|either|entweder)\b")
RETRACTION = compile_pattern(r"""
    \b(?:no,? wait|wait,? no|i meant?|scratch that|just kidding|ich meinte|nein,? doch|doch nicht|ach nee?)\b
    |[.,;!?…-] ?(?:no|nein|nee|nope|wait|sorry|oops|actually|quatsch|moment|korrektur|correction)\b ?[,:!.]
    |[.,;!?…] ?(?:actually|or rather|oder doch|nein)\b
""")
NON_ANSWER = compile_pattern(r"""
    [\s?.!…_-]*(?:(?:(?:i )?(?:do ?n[o'’]?t|dont) (?:know|remember)|idk|dunno|no (?:idea|clue)|not sure
    |i forgot
    |(?:ich )?wei(?:ß|ss) (?:ich |es )?nicht(?: mehr)?|keine ahnung|kein plan)[\s?.!…]*)?
""")

EXPLANATION_QUESTION = compile_pattern(r"""
    \b(?:why|explain|justify|how (?:do|does|did|can|could|is|are|would)|what happens|compare|discuss|evaluate
    |warum|weshalb|wieso|erkl[äa]r\w*|erläuter\w*|begründe\w*|vergleiche\w*|beurteile\w*)\b
""")
#: The reference is one of several valid answers.
OPEN_QUESTION = compile_pattern(r"""
    \b(?:name|give|state|list|suggest|identify|mention|describe|write(?: down)?|provide)
     (?:at least |any )?(?:an?|one|two|three|four|five|some|[1-5])\b
    |\b(?:an|one|two|three) examples?\b|\bbeispiele?\b
    |\b(?:nennen?|gib|geben|notieren?|beschreiben?|finden?)(?: sie)? (?:mindestens )?
    (?:ein|eine|einen|zwei|drei|vier|fünf|[1-5])\b
""")
OUTPUT_QUESTION = compile_pattern(r"""
    \bprint(?:s|ed|ln|f)?\b|console\.log|\boutput of (?:the|this) (?:following )?(?:program|code|loop|script)
    |\b(?:program|code|loop|script) outputs?\b|\b(?:programm|code|schleife)\b[^.?]{0,40}\baus(?:gabe
    |gegeben)?\b
    |\bausgabe (?:des|der) (?:programms|codes|schleife)
""")
#: The question tests a word's form, so an inflection or a misspelling is wrong.
WORD_FORM_QUESTION = compile_pattern(r"""
    \b(?:spell|spelling|(?:past|present|future) (?:tense|simple|participle)|simple past|plural|singular
    |conjugate|comparative|superlative|mehrzahl|einzahl|präteritum|partizip|konjugiere|dekliniere
    |komparativ|superlativ|buchstabiere)\b
""")
TRANSLATION_QUESTION = compile_pattern(r"\b(?:translat(?:e|ion of)|übersetze\w*)\b")
SYMBOL_QUESTION = compile_pattern(r"symbol|formula|formel|genotyp|allel|einheitenzeichen")
WORKING_QUESTION = compile_pattern(r"""
    \bshow (?:all |your |the ){0,3}(?:work|step|method|calculation)|\bshow that\b|rechenweg|lösungsweg
    |rechnung an
""")
_GERMAN_WORD = compile_pattern(r"""
    [äöüß]|\b(?:der|die|das|und|ist|wie|welche[rs]?|ein|eine|von|berechne|nenne|oder|nicht|auch|bis
    |(?-i:BE))\b
""")
_ENGLISH_WORD = compile_pattern(r"\b(?:the|and|is|what|which|how|of|calculate|or|not|to|marks?)\b")


def is_german(text: str) -> bool:
    """Return whether `text` has more German than English function words. It may be very short."""
    return len(_GERMAN_WORD.findall(text)) > len(_ENGLISH_WORD.findall(text))


def get_content_words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", text.lower()) if word not in FILLER_WORDS]
