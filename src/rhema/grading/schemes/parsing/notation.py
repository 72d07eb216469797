"""Patterns for the notation of mark schemes, in English and German."""

from rhema.grading.schemes.variants import EXAMPLE_PREFIX
from rhema.grading.schemes.vocabulary import CARDINALS, compile_pattern

COUNT = r"""
    (?:\d{1,2}|one|two|three|four|five|six|seven|eight|eine?[nrs]?|zwei|drei|vier|fünf|sechs|sieben|acht)
"""
NUMERAL = r"(?:\d{1,2}(?:[.,]\d{1,2})?|\d?½|1/2)"
AMOUNT = rf"(?:half an?|a half|(?:ein(?:en)? )?halbe[rn]|{NUMERAL}|{COUNT}|an?)"
#: Words for a mark that have no other meaning after a number.
MARK_WORD = r"(?:marks?|mks?|pts?\b\.?|(?-i:BE|VP|RP|P\.?)|pkte?\b\.?|bewertungseinheit(?:en)?)(?![\w])"
POINT_WORD = rf"(?:{MARK_WORD}|(?:points?|punkte?n?)\b)"
_AWARD = r"(?:(?:award|give|allow|score|credit|es gibt) )?"
_POINTS = rf"(?<![\w.,])(?P<amount>{AMOUNT})[ -]?{POINT_WORD}"
_QUALIFIER = r"[^,:;.()\[\]]{0,90}?(?=[,:;.()\[\]]|$| up to| to a max| max\b| [-–] )"


def parse_amount(text: str) -> float:
    """Return the value of a match of `AMOUNT`."""
    text = text.lower()
    if "hal" in text or text == "1/2":
        return 0.5
    if text[0].isdecimal() or text == "½":
        return float(text.replace(",", ".").replace("½", ".5"))
    return CARDINALS.get(text, 1)


# Points of one criterion.
BRACKET_TAG = compile_pattern(rf"""
    (?:(?<!\S)|(?<=[.!?])|(?=[(\[]{AMOUNT} ?{POINT_WORD}))
    (?:[(\[] ?(?:(?P<amount>{AMOUNT}) ?{POINT_WORD}|(?P<numeral>[1-6]|[0-4][.,]5|½)
    |(?-i:[MABC])(?P<code>[1-4])) ?[)\]]
    (?! ?[*×^]| each\b)|(?P<tick>[✓✔√]+(?!\w|\()))
""")
TRAILING_TAG = compile_pattern(rf"""
    (?:(?: ?(?:[-–—:=→]|->|=>|\.{{2,9}}) | for | für | scores | earns )(?P<amount>{AMOUNT}) ?{POINT_WORD}
    | (?P<numeral>{NUMERAL}) ?{MARK_WORD}| (?-i:[MAB])(?P<code>[1-4])(?: cao| oe| ft)?)[.,]?$
""")
_NEXT_MARK = r"""
    (?:a |the |one |den |einen |ein )?(?:first|second|third|further|additional|extra|another|other
    |weitere[rn]|zweite[rn]|erste[rn])
"""
LEADING_TAG = compile_pattern(rf"""
    (?:and |und )?{_AWARD}(?:(?:(?P<amount>{AMOUNT})(?: more| further| weitere[rn]?)?
    |{_NEXT_MARK}) ?{POINT_WORD}
    (?: is (?:awarded|given|earned)| gibt es)?(?:,? (?:for|für|if|wenn)\b:?| ?[:=–—-])
    |\[(?P<numeral>{NUMERAL})(?: ?{POINT_WORD})?\]|\((?P<bracketed>{NUMERAL}) ?{POINT_WORD}\)
    |(?-i:[MAB])(?P<code>[1-4])(?:(?: (?:cao|ft|dep))? for\b| cao\b|:| (?=[\d(]))
    |(?P<bare>[1-4]) (?:for|für)\b
    |\+(?P<plus>[1-4])(?= [a-z]{{4}})) ?(?=\S)
""")
NEXT_TAG = compile_pattern(rf"""
    (?:,? (?:and|und|plus)|,) (?={_AWARD}(?:(?:{AMOUNT}(?: more| further| weitere[rn]?)?
    |{_NEXT_MARK}) ?{POINT_WORD}|[1-4]) (?:for|für)\b)
    |, (?=(?-i:[MAB])[1-4] for\b)
""")
INNER_TAG_END = compile_pattern(rf"""
    (?<!\bje)(?<!jeweils)(?<!max\.)(?<!max)(?<!\bof)(?<!\bto)[ ]{NUMERAL} ?
    (?:{POINT_WORD},(?! ?(?:max|up to|höchstens|wenn|if))|(?-i:P\.(?= [A-ZÄÖÜ„])))
""")

# Limits of a list.
POINTS_EACH = [
    compile_pattern(pattern)
    for pattern in (
        rf"""{_AWARD}{_POINTS}(?: (?:is|are|should be) (?:awarded|given|earned))?
        (?: (?:each|apiece)\b(?: for\b)?
        | ?(?:per|for each|for every|pro|je|für jede[nrs]?)\b{_QUALIFIER})""",
        rf"(?<![\w.,])(?P<amount>{NUMERAL}) each\b(?=[,;:.)\]]|$)",
        rf"\b(?:je|jeweils) {_POINTS}(?: gibt es)?(?: für\b)?",
        rf"\b(?:je|pro|für jede[nrs]?|for each|per) (?:[^\W\d]+ ){{0,4}}[^\W\d]+[:,]? {_AWARD}{_POINTS}",
        rf"\b(?:each|jede[rs]?) (?:[^\W\d]+ ){{0,5}}(?:= )?{_POINTS}",
        rf"""
            \b(?P<count>\d) ?[x×] ?(?P<amount>{NUMERAL})(?: ?{POINT_WORD}|(?<=\(\d x 1)(?=\))
            |(?<=\(\dx1)(?=\)))
        """,
    )
]
_MAXIMUM = r"""
    (?:(?:up )?to an? |insgesamt )?(?:max(?:imum|imal)?\b\.?(?: of|:)?|up to|at most|höchstens|bis zu)
"""
POINTS_CAP = [
    compile_pattern(rf"""
        \b{_AWARD}{_MAXIMUM} ?(?P<amount>{NUMERAL}|{COUNT})(?: ?{POINT_WORD}(?: in total| from| for)?
        | from(?=:)|(?= ?[:;)\]]|[.,](?!\d)|$))
    """),
    compile_pattern(rf"""
        (?<![\w.,])(?P<amount>{NUMERAL}|{COUNT})(?: ?{POINT_WORD})? max(?:imum|imal)?\b\.?(?= ?[,:;)\]]|$)
    """),
]
POINTS_TOTAL = compile_pattern(rf"""
    [(\[]?(?:total|insgesamt|gesamt|summe|gesamtpunktzahl|marks|points|punkte)(?: marks
    | points)?[:=]? ?(?P<amount>{NUMERAL})(?: ?{POINT_WORD})?[)\]]?\.?$
    |[(\[]?(?P<numeral>{NUMERAL}) ?{POINT_WORD}(?: in total| total| insgesamt)?[)\]]?[.:]?$
""")
_OF_LIST = r"(?:(?:from|of) (?:the following|these|the above|the below|the list)(?: [a-z]+(?=:))?)"
ANY_COUNT = [
    compile_pattern(pattern)
    for pattern in (
        rf"^(?P<count>{COUNT}) (?:von|aus|of|out of|from) {COUNT}(?=:)",
        rf"^(?:erwartet|verlangt) (?:werden|wird|sind) (?P<count>{COUNT}) \w+(?=[,:])",
        rf"""
            \b(?:(?:accept|award|credit|allow|for) )?any (?P<count>{COUNT})(?: [a-z]+){{0,3}}?
            (?: {_OF_LIST}| from\b| of(?=:)|(?= ?:))
        """,
        rf"""
            (?:^|(?<=[(\[])|(?<=, )|(?<= [-–—] ))(?:accept )?any (?P<count>{COUNT})(?: [a-z]+)?
            (?=[.,)\]]|$| for\b| \()
        """,
        rf"(?<=\()(?P<count>{COUNT}) nennungen,? ?(?=\))",
        rf"""
            ^(?:[a-z]+ ){{0,4}}?(?:at least )?(?P<count>{COUNT})(?: [a-z]+){{0,2}}? (?:{_OF_LIST}(?=[:,]
            |$| \(| for\b)|(?:from|of)(?=:))
        """,
        rf"""^(?:\w+ ){{0,3}}?(?P<count>{COUNT})(?: \w+){{0,2}}? (?:(?:aus|von)(?: folgenden)?(?=:| \()
        |(?:der|von den|aus den) folgenden(?: \w+)?(?=[:,]|$| \())""",
        rf"""
            \b(?:beliebige (?P<count>{COUNT})(?: \w+)?|(?P<other_count>{COUNT}) beliebige(?: \w+)?)
            (?: aus| von)?(?=[:,.)]|$)
        """,
        rf"""\b(?:only |nur )?(?P<count>{COUNT})(?: (?:davon|of these|nennungen|nennung|antworten
        |beispiele|aspekte|gründe|answers))? (?:(?:are |is )?(?:needed|required)
        |genügen|genügt|reichen(?: aus)?|reicht|(?:sind |werden )?(?:erforderlich|nötig|verlangt
        |erwartet))(?=[:,.)]|$)""",
    )
]

# Headings, and the words before the content of a point.
LIST_HEADING_TEXT = r"""
    (?:indicative content|(?:possible|acceptable|sample|suggested|expected|valid|example|creditworthy)
    (?: correct)? (?:(?:answers|responses|points|reasons|content|ideas)(?: (?:may |might |could )?include)?
    |[a-z]+s (?:may )?include)(?:,? but (?:is|are) not limited to| the following)?
    |(?:examples|responses) that earn (?:this|the) point(?: include)?(?: the following)?
    |(?:answers?|responses?|points|reasons) (?:may|might|could|can) (?:include|mention
    |refer to)(?:,? but (?:is|are) not limited to)?
    |(?:candidates|students|pupils) (?:may|might|could) (?:include|mention|refer to)
    |key (?:elements|points|ideas)|marking points|examples(?: include| of [a-z ]{1,40}(?=:))?
    |(?:mögliche|erwartete|denkbare) (?:antworten|aspekte|nennungen|lösungen|inhalte|argumente|gründe
    |punkte)(?: sind)?
    |beispiele|inhaltliche aspekte)
"""
LIST_HEADING = compile_pattern(rf"{LIST_HEADING_TEXT}(?: ?:|$|(?<=include) |(?<=mention) |(?<=refer to) )")
HEADING = compile_pattern(r"""
    (?:(?:the )?(?:correct|model|expected|sample|suggested|right|exemplary?|acceptable) (?:answer|response
    |solution|option)s?|answers?|ans|solution|key(?: idea)?|looking for
    |mark(?:ing)? scheme|marking guid(?:e|ance)|(?:additional )?guidance|scoring(?: guide| notes)?
    |(?:scoring )?rubric|notes?|nb|correct
    |erwartungshorizont|(?:muster|beispiel)?lösung(?:svorschlag|serwartung)?|(?:richtige |erwartete
     |muster)?antwort|erwartet(?: wird)?
    |erwartete (?:schüler)?leistung|hinweise?|bewertung|richtig(?: ist| sind)?|ewh) ?:
    |(?:scoring |\d-point )?rubric(?: for .{1,60}|:)?$|(?:additional guidance|the only correct answer is)\b
    |(?:der prüfling|die (?:prüflinge|sus|lernenden|schülerinnen und schüler))(?: ?…| ?\.\.\.|:)?$
""")
PROSE_PREFIX = compile_pattern(r"""
    (?:(?:to be correct|for (?:full )?(?:credit|marks)|to (?:earn|gain|get|receive) (?:the
     |full )?(?:marks?|credit|points?)),? )?
    (?:(?:an?|the) )?(?:(?:correct|good|complete|full[- ]credit|full|acceptable|right|strong) )?
    (?:(?:answers?|responses?) (?:(?:must|should|will|needs? to|has to) )?|(?:students?|candidates?
    |pupils?|learners?) (?:(?:must|should|needs? to) |(?=\w+s that)))
    (?:clearly )?(?:say|state|show|explain|mention|indicate|identif(?:y|ie)|note|recogni[sz]e|include
    |refer|describe|name|convey|give|need|make|contain|point)s?
    (?: clear| out| the idea| understanding)?(?: that\b| to\b| both (?:parts|ideas|points):|:)? ?
    |(?:must|should) (?:mention|include|state|say)(?: that)?:? (?=\S)|look for(?: the idea that|:)? (?=\S)
    |(?:der prüfling|die prüflinge|die sus|sus|(?:die|der) schüler(?:in(?:nen)?)?(?: und schüler|/innen
    |\*innen)?|die lernenden|(?:eine richtige |die )antwort)
     (?:(?:soll(?:te|en|ten)?|muss|müssen) )?(?:nenn|benenn|erklär|erkenn|beschreib|erläuter|enthält
    |enthalt|besag|zeig|begründ|erwähn)(?:t|en|n|et)?\b(?:, dass|:)? ?
""")
#: Like `PROSE_PREFIX`, without a subject such as "the answer".
CREDIT_PREFIX = compile_pattern(r"""
    (?:(?:accept|allow|credit) (?:any |all )?(?:answers?|responses?) (?:that|which) \w+(?: that| to)?
    |(?:the )?(?:answer|response) is correct if it \w+(?: that| to)?|the key (?:idea|point) is(?: that)?
    |full (?:credit|marks)(?::| for)|sinngemäß:|es (?:soll|muss)(?:te)? deutlich werden, dass
    |richtig, wenn (?:\w+ ){1,4}?wird, dass|correct answer(?= \d)
    |richtig (?:ist|sind) (?:jede|alle) antwort(?:en)?, die \w+, dass)[ ]
""")
#: What follows "1 mark for" before the point itself.
REPORTING_VERB = compile_pattern(r"""
    (?:correctly )?(?:(?:say|stat|explain|identify|mention|not|recogni[sz]|show|nam)ing(?: that)?
    |(?:says|states|explains|identifies) that|mentions|answers (?:that refer|referring) to
    |the idea of|(?:a |any )?(?:reference to|mention of)|that) (?!(?:it|this|them)(?:,|$))(?=\S)
""")
EXAMPLES = compile_pattern(EXAMPLE_PREFIX)
ALTERNATIVE = compile_pattern(r"""
    (?:alternativ(?:e|ely)?(?: (?:answer|method|lösung|weg))? ?[:,]|(?-i:OR|ODER)\b:?|(?:or|oder)(?::|$)) ?
""")

# Directives, which stand before or after the texts that they govern.
_REJECT = r"""
    (?:do not|don['’]t|never) (?:accept|allow|credit|award|give)(?: (?:any |the |a )?(?:marks?|credit
    |points?|it) (?:for|to|if))?
    |(?:examples|responses) that do not earn (?:this|the) point(?: include)?(?=:)
    |(?:no|zero|0) (?:marks?|credit|points?)(?: for| if|:)|reject(?:ed)?\b(?! (?:the )?(?:null|h0))
    |not (?:accepted|allowed|acceptable)(?=:)|(?-i:NOT\b|DNA:|R[.:](?= ))|(?:not|wrong|incorrect
    |unacceptable)(?: answers?| responses?)?(?=:)
    |common (?:errors?|mistakes?|misconceptions?|wrong answers?)(?=:)
    |nicht (?:zu )?(?:werten|akzeptieren|gelten lassen|anerkennen|zulassen)
    |(?:nicht (?:zulässig|akzeptiert|gewertet|anerkannt|richtig|erlaubt)(?: werden| wird| ist| sind)?)
    |(?:nicht|falsch(?: ist| sind)?)(?=:)
    |falsch (?:ist|sind)(?= [„"])
    |(?:keine?n?|0) (?:punkte?|be|p\.)(?: gibt es)?(?: für| bei|:)
"""
_IGNORE = r"""
    ignore\b|(?-i:NE[.:]?(?= )|I[.:](?= ))|(?:insufficient|not enough|not sufficient|too vague|neutral)(?=:)
    |it is not (?:enough|sufficient) to (?:say|state|write|mention)(?: that)?
    |ignorieren?\b|nicht ausreichend(?: ist| sind)?|(?:unzureichend|zu ungenau|zu allgemein|zu vage
    |reicht nicht)(?=:)
"""
_ACCEPT = r"""
    (?:also )?(?:accept(?:ed|able)?|allow(?:ed)?|condone|credit)\b(?: also)?|also (?:correct|fine|ok)\b
    |(?-i:A[.:](?= [a-z]| [A-Z]{2}))|also(?=:)
    |(?:auch|ebenfalls|ebenso) (?:zulässig|richtig|möglich|akzeptiert|akzeptabel|korrekt|gültig|ok
    |gelten lassen|zu werten|akzeptieren)(?: ist| sind)?
    |akzeptier(?:e|en|t)\b(?: (?:wird|werden))?(?: auch)?|(?:zulässig|gelten lassen)(?: (?:ist
    |sind))?(?: auch|(?=:))|auch(?=:| \d)
"""
DIRECTIVE = compile_pattern(rf"""
    (?:but |aber )?(?:(?P<reject>{_REJECT})|(?P<ignore>{_IGNORE})|(?P<accept>{_ACCEPT})) ?:? ?
""")
#: In a bracket after a short answer, a bare "not" or "auch" is a directive too.
BRACKET_DIRECTIVE = compile_pattern(r"""
    (?:(?P<ignore>not just|nicht nur)|(?P<reject>not|nicht|keine?)|(?P<accept>auch|also))
""")
DIRECTIVE_START = compile_pattern(r"""
    (?:[,.]| [-–—]|,? but|,? aber) (?=(?:also )?accept\b|do not (?:accept|allow|credit)|don['’]t accept
    |ignore\b|reject\b|condone\b|(?:nicht|auch|not):)
    |(?:\.| [-–—]|(?<=\d),) (?=allow\b)|, (?=allow (?:\d|\S+$))
    |(?<!but)(?<!also)(?<!not) (?=(?-i:ALLOW|ACCEPT|IGNORE|REJECT|DO NOT|(?<!DO )NOT)\b|do not (?:accept
    |credit)\b)
""")
_ALONE = r"(?: on its own| alone| by itself| unqualified| only| allein)"
TRAILING_DIRECTIVE = compile_pattern(rf"""
    (?:(?P<ignore>(?:,? (?:is|are)|:| =) (?:not enough|not sufficient|insufficient|too vague)
    | (?:reicht|reichen|genügt|genügen)(?: \w+){{0,4}}? nicht(?: aus)?| (?:ist|sind) (?:zu (?:ungenau
    |allgemein|vage|wenig)|nicht ausreichend))
    |(?P<reject>,? (?:is|are) (?:not (?:accepted|acceptable|allowed|credited|creditworthy|correct)
    |incorrect|wrong)
    |,? (?:earns?|gets?|scores?|gains?|receives?) (?:no (?:credit|marks?|points?)|zero|nothing
    |0(?: {POINT_WORD})?)
    |,? (?:should not be|cannot be) (?:credited|accepted)
    | (?:should be|are|is) (?:marked|scored)(?: as)? (?:incorrect|wrong)
    |,? (?:does|do) not (?:count|score|(?:earn|get
    |gain) (?:the |a |any )?(?:marks?|credit))
    |(?::| =| →) ?(?:0|no|keine?) ?{POINT_WORD}
    | (?:wird|werden|ist|sind) nicht (?:gewertet|akzeptiert|anerkannt|zulässig|zu werten)| (?:zählt
    |zählen|gilt|gelten) nicht
    | (?:ist|sind) falsch| nicht (?:werten|akzeptieren|gelten lassen)| (?:gibt|geben|ergibt
    |erhält) (?:keinen?|0) {POINT_WORD})
    |(?P<accept> (?:is|are) (?:also (?:accepted|acceptable|correct|fine|allowed)|acceptable|enough
    |sufficient)(?: for (?:the|a) mark)?
    | (?:wird|werden|ist|sind) (?:auch|ebenfalls) (?:akzeptiert|richtig|zulässig|gewertet|korrekt)
    | (?:gilt|gelten|zählt|zählen) (?:auch|ebenfalls)| genügt
    | gelten lassen| (?:auch|ebenfalls) (?:zulässig|richtig|möglich|ok)|(?<=[“"]) ist richtig))\.?$
""")
INSUFFICIENT = compile_pattern(rf"{_ALONE}\b|\bonly\b|\bjust\b|\bnur\b|\bohne\b|\bwithout\b")
DIRECTIVE_FILLER = compile_pattern(rf"""
    ^(?:(?:any )?(?:references?|mention) (?:to|of)|(?:answers?|responses?) (?:that|which|about|such as
    |like)|mentioning|saying|e\.g\.|z\. ?b\.|just|only|nur|auch)
    [ ](?:only )?(?:say(?:ing)? (?:that )?)?
    |(?:{_ALONE}| o\. ?ä\.?| etc\.?| usw\.?)$|["„“”‚‘]|(?<!\w)['’]|['’](?!\w)
""")

# Guidance.
UNLISTED = compile_pattern(r"""
    \b(?:other|any|alternative|similar|equivalent)(?: other)? (?:(?:valid|acceptable|reasonable|correct
    |sensible|suitable|appropriate|relevant|plausible|creditworthy),? ){1,2}\w+
    |\b(?:accept|allow|credit) (?:any )?other\b|\bnot (?:an )?exhaustive|\banswers (?:will|may) vary
    |\bweiteres aufgabenbezogenes kriterium|^(?-i:AVP)\b|^(?:etc|usw|u\. ?a)\.?$
    |\b(?:andere|weitere|alternative|sonstige)n? (?:(?:sachlich|fachlich|inhaltlich) )?(?:richtige
    |sinnvolle|korrekte|passende|plausible|zutreffende|schlüssige|gleichwertige)
    |\b(?:andere|weitere) (?:antworten|lösungen|nennungen|beispiele)|\bindividuelle (?:schüler)?(?:lösung
    |antwort)
""")
OPEN_END = compile_pattern(r",? (?:etc|usw|u\. ?a)\.?$")
EXACT_SPELLING = compile_pattern(r"""
    \b(?:correct|exact) spelling|\bspelling (?:must|has to|needs to) be|\bspel(?:t|led) (?:correctly
    |exactly)|\bspelling (?:counts|matters)
    |\b(?:do not|don['’]t) (?:accept|allow) (?:any )?(?:misspellings?|phonetic|spelling)
    |\bno (?:misspellings|spelling (?:errors|mistakes))
    |\b(?:richtige|korrekte|exakte)r? (?:schreibweise|schreibung|rechtschreibung)|\b(?:richtig
    |korrekt) geschrieben|\brechtschreibung (?:zählt|muss)
""")
UNIT_OPTIONAL = compile_pattern(r"""
    \bunits? (?:is |are )?(?:not (?:required|needed|necessary|essential)|optional)|\b(?:ignore
    |condone)(?: missing)? units?\b|\bwith or without (?:the )?units?
    |\bno units? (?:needed|required)|\beinheit (?:ist )?(?:nicht (?:erforderlich|nötig|notwendig)
    |optional)|\bauch ohne einheit
    |\bfehlende[srn]? \S{0,20}(?:einheit|zeichen) ohne (?:punkt)?abzug
""")
UNIT_REQUIRED = compile_pattern(r"""
    \bunits? (?:is |are )?(?:required|needed|essential|must)|\bmust (?:include|have|give|show) (?:the |a
     |correct ){0,2}units?
    |\bno marks? without (?:the |a )?units?|\bnur mit (?:richtiger )?einheit
    |\beinheit (?:ist )?(?:erforderlich|muss|nötig)|\bohne einheit:? (?:kein|0)
""")
FINAL_ANSWER_ALONE = compile_pattern(r"""
    \b(?:(?:correct |right |final ){1,2}answer|an answer of \S+(?: \S+)?|answer)(?: alone| only
    | on its own|,? with(?:out| no| or without) (?:any )?work\w*)
    |^(?:an answer of|(?:a |the )?correct (?:final )?answer (?:scores|gains|gets|earns))\b|\b(?:full
    |both) marks for (?:a |the )?correct (?:final )?answer
    |\b(?:end)?ergebnis (?:allein|ohne (?:rechenweg|rechnung|lösungsweg|ansatz))
    |\bnur (?:das )?(?:end)?ergebnis\b|^ohne (?:rechenweg|lösungsweg)
""")
FULL_MARKS = compile_pattern(r"\b(?:full|both|all|beide|alle|volle)\b")
_ORDINAL = r"first|second|third|fourth|last|erste|zweite|dritte|vierte|letzte"
POINT_REFERENCE = compile_pattern(rf"""
    \b(?:(?:MP|M|(?:mark(?:ing)? )?point |mark |punkt )(?P<number>\d)\b
    |(?:der|den|dem) (?P<german_number>\d)\.|(?P<ordinal>{_ORDINAL}|previous
    |vorherige)[nmrs]?\b)
""")
DEPENDENCY = compile_pattern(r"""
    \bdep(?:ends?|endent)?\.? (?:up)?on\b|\bonly (?:be )?(?:awarded |given |available |scores? )?(?:if
    |with|when)\b|\bconditional on|\brequires\b
    |\bonly (?:award|give)\b|\bcannot .{0,40}without|\bnur (?:\w+ ){0,3}?(?:mit|wenn|bei|falls)\b
    |\bnur, wenn|\bsetzt .{1,40} voraus|\babhängig vo[nm]
""")
CONDITIONAL_CAP = compile_pattern(rf"""
    {_AWARD}{_MAXIMUM} ?{AMOUNT}(?: ?{POINT_WORD})?,? (?:if|for|wenn|bei|falls) (?:there is
     |any )?(?:references? to|mention of|nennung von) (?P<texts>.+)
""")
_CAP = rf"{_AWARD}{_MAXIMUM} ?(?P<amount>{AMOUNT})(?: ?{POINT_WORD})?"
#: A cap and its condition, in either order.
CAP_WITH_CONDITION = [
    compile_pattern(rf"{_CAP},? (?P<condition>(?:if|unless|without|wenn|falls|ohne) .+)"),
    compile_pattern(rf"(?P<condition>(?:if|unless|without|wenn|falls|ohne) .+?)[,:]? {_CAP}\.?$"),
]
ABSENCE_CONDITION = compile_pattern(r"""
    (?:(?:without|if (?:there is )?no|ohne)(?: (?:any |a )?(?:mention of|reference to|nennung von|bezug auf))?
     (?P<after>.+?)(?: (?:is )?(?:mentioned|given|stated))?
    |(?:if|wenn|falls) (?P<before>.+?) (?:(?:is |are )?(?:not (?:mentioned|given|stated)|missing|omitted)
    |fehlt|fehlen|nicht (?:genannt|erwähnt) (?:wird|werden))|unless (?P<unless>.+?) (?:is|are) mentioned)$
""")
PRESENCE_CONDITION = compile_pattern(r"""
    if (?:the )?(?:answer|response|candidate|student) (?:says|states|claims|mentions)(?: that)? (?P<text>.+)
""")
#: A condition on the form of an answer, which neither the rules nor the model can judge.
FORM_WORDS = compile_pattern(r"""
    \b(?:units?|working|order|spelling|sentences?|terminology|terms|errors?|diagram|labels?|examples?|quot\w+
    |evidence|explanation|comparison|fachbegriff\w*|fachsprache|einheit\w*|rechenweg|begründung|\w*beleg\w*
    |beispiele?|\w*fehler\w*|sätze\w*|reihenfolge)\b
""")
ALL_REQUIRED = compile_pattern(r"""
    \b(?:both|all(?: \w+)?)(?: (?:ideas|parts|points|answers|elements|terms))? (?:are
     |must be )?(?:needed|required|correct for)|\bneeds? both$|\bmust have both
    |\bno partial (?:credit|marks)|\bnur (?:wenn )?(?:vollständig|komplett)|\b(?:beide
    |alle)s?(?: \w+)? (?:sind |müssen )?(?:nötig|erforderlich|genannt)|\bkeine teilpunkte
""")
NOTE = compile_pattern(r"""
    \b(?:in )?(?:any|either) order\b|\border (?:does not|doesn['’]t|is (?:not|un|irr))
    |\breihenfolge (?:ist )?(?:egal|beliebig|unerheblich|spielt)|\bbeliebige[rn]? reihenfolge
    |\b(?:phonetic|minor|recogni[sz]able|incorrect|poor) (?:mis)?spelling|\bmisspellings?\b
    |\bspelling (?:errors|mistakes|does|need|is not)|\bignore (?:\w+,? ){0,2}(?:spelling|case|grammar|capital)
    |\brechtschreib|\bschreibfehler|\bschreibweise (?:ist )?egal|\bfolgefehler|^sinngemäß|^o\. ?ä\.?$
    |\boder ähnlich
    |^(?:(?:allow|accept) )?(?:ecf|owtte|ora|oe|cao|aw|error carried forward|follow[- ]through
    |(?:or )?(?:the )?(?:reverse argument|converse)|(?:or )?words to that effect|or equivalent|or similar)\b
    |\b(?:equivalent|alternative|similar|own|other|different) (?:wording|words|phrasing)|\b(?:accept
    |allow) (?:synonyms|paraphrases?)\.?$|\bwording may
    |\b(?:more than \w+|extra|additional) (?:\w+ ){0,2}(?:chosen|ticked|selected|circled|given)
    |\bonly the first \w+ (?:\w+ ){0,3}(?:considered|marked|counted)
    |\b(?:half|partial) credit (?:if|for) (?:only|just) one\b
    |\blist principle|\bmehr als \w+ (?:\w+ )?(?:angekreuzt|kreuze)
    |\b(?:counts?|credited|credit \w+ \w+) (?:only )?once|\b(?:zählt|zählen|wird|werden) nur einmal
    |^[A-H] (?:is (?:incorrect|not correct|wrong)|ist falsch)\b|\bmehrfachnennung
    |\bdoppelnennung|^must be \d+ (?:bits|digits)
""")
INLINE_NOTE = compile_pattern(r"""
    (?:,| /)? \(?(?:owtte|(?-i:ORA|ora|AW|oe)|cao|ecf|o\. ?ä\.?|(?:in )?(?:any|either) order)\)?
    (?=[.,]? ?$| /)
""")
#: A condition, as in "without the unit, 1 mark", is not the content of a point.
CONDITION = compile_pattern(r"(?:ohne|bei fehl\w+|wenn nur|falls|if (?:no|only|the candidate)|without) ")
#: In a text with no other notation, a long sentence is guidance only if it has one of these words.
GUIDANCE_WORDS = compile_pattern(
    r"accept|allow|credit|answer|response|\bmarks?\b|antwort|lösung|wert(?:en|et)\b"
)
#: A clause that contains these words is about marking, so it is never the content of a point.
MARKING_WORDS = compile_pattern(rf"""
    (?<![\w.,])(?:{NUMERAL}|one|two|half an?|full|no|the|both|second|first) ?(?:marks?
    |(?-i:BE))\b(?! (?:on|of|left)\b)|\b(?:award|deduct|penali[sz]e)\b|\b(?:full|partial|no|extra) credit
    |\bpoints? (?:is|are) earned|\bearns? (?:this|the) point
    |\b(?:punktabzug|teilpunkte?|punktzahl|abzug|gewertet|bepunkt\w+)\b|\bhalbe[rn]? punkt
""")
WEAK_MARKING_WORDS = compile_pattern(rf"""
    (?<![\w.,]){AMOUNT} {POINT_WORD}|^(?:(?:it|this|they) )?must\b|\b(?:candidates?|examiners?|markers?
    |the (?:answer|response)|answers|responses|prüfling\w*|antworten)\b
""")
