"""Equations as one line of text: MathML (HTML and OpenDocument) and Office Math (Word)."""

import re
from xml.etree.ElementTree import Element

from rhema.formats.io.safe_xml import get_attribute, get_local_name
from rhema.text.normalization import OPTIONAL_SPACE
from rhema.text.scripts import to_subscript, to_superscript

_ATOM = re.compile(r"(?:\d+(?:[.,]\d+)?|[^\W\d]+)[⁰¹²³⁴-⁹₀-₉ⁿ]*|\([^()]*\)|\S?")
_ROOT_SIGNS = {"": "√", "2": "√", "3": "∛", "4": "∜"}


def format_fraction(numerator: str, denominator: str) -> str:
    is_product = len(denominator) > 1 and denominator.isalpha()
    denominator = f"({denominator})" if is_product else _parenthesize(denominator)
    return f"{OPTIONAL_SPACE}{_parenthesize(numerator)}/{denominator}{OPTIONAL_SPACE}"


def _parenthesize(expression: str) -> str:
    expression = expression.strip(OPTIONAL_SPACE + " ")
    return expression if _ATOM.fullmatch(expression) else f"({expression})"


def _format_root(radicand: str, degree: str) -> str:
    return _ROOT_SIGNS.get(degree, to_superscript(degree) + "√") + _parenthesize(radicand)


def _format_scripts(base: str, subscript: str, superscript: str) -> str:
    subscript, superscript = (script.replace(OPTIONAL_SPACE, "") for script in (subscript, superscript))
    base = _parenthesize(base) if OPTIONAL_SPACE in base else base
    return base + to_subscript(subscript) + to_superscript(superscript)


def format_mathml(element: Element) -> str:
    children = [format_mathml(child) for child in element]
    match get_local_name(element), children:
        case "annotation" | "annotation-xml" | "mphantom", _:
            return ""
        case "mfrac", [numerator, denominator]:
            return format_fraction(numerator, denominator)
        case "msup" | "mover", [base, superscript]:
            return _format_scripts(base, "", superscript)
        case "msub" | "munder", [base, subscript]:
            return _format_scripts(base, subscript, "")
        case "msubsup" | "munderover", [base, subscript, superscript]:
            return _format_scripts(base, subscript, superscript)
        case "mmultiscripts", [base, *scripts]:
            names = [*map(get_local_name, element[1:]), "mprescripts"]
            index = names.index("mprescripts")
            suffix, prefix = [*scripts[:index], "", ""], [*scripts[index + 1 :], "", ""]
            return _format_scripts("", *prefix[:2]) + _format_scripts(base, *suffix[:2])
        case "msqrt", _:
            return _format_root("".join(children), "")
        case "mroot", [radicand, degree]:
            return _format_root(radicand, degree)
        case "mfenced", _:
            return element.get("open", "(") + ",".join(children) + element.get("close", ")")
        case "mtable", _:
            return "; ".join(children)
        case "mtr", _:
            return " ".join(children)
        case "mtext" | "mspace", []:
            return element.text or " "
    return (element.text or "").strip() + "".join(children)


def format_office_math(element: Element) -> str:
    name = get_local_name(element)
    if name in ("t", "del", "moveFrom") or name.endswith("Pr"):
        return element.text or "" if name == "t" else ""
    children = [(get_local_name(child), format_office_math(child)) for child in element]
    arguments = dict.fromkeys(("e", "num", "den", "sub", "sup", "deg", "lim", "fName"), "") | dict(children)
    items = [text for child_name, text in children if child_name in ("e", "mr", "oMath")]

    def get_option(option: str, default: str) -> str:
        setting = element.find(f"{{*}}{name}Pr/{{*}}{option}")
        return default if setting is None else get_attribute(setting, "val") or ""

    match name:
        case "f":
            return format_fraction(arguments["num"], arguments["den"])
        case "sSup" | "sSub" | "sSubSup":
            return _format_scripts(arguments["e"], arguments["sub"], arguments["sup"])
        case "sPre":
            return _format_scripts("", arguments["sub"], arguments["sup"]) + arguments["e"]
        case "rad":
            return _format_root(arguments["e"], arguments["deg"])
        case "d":
            return (
                get_option("begChr", "(") + get_option("sepChr", "|").join(items) + get_option("endChr", ")")
            )
        case "nary":
            operator = _format_scripts(get_option("chr", "∫"), arguments["sub"], arguments["sup"])
            return f"{operator} {arguments['e']}"
        case "limLow" | "limUpp":
            return _format_scripts(arguments["e"], arguments["lim"], "")
        case "func":
            return arguments["fName"] + OPTIONAL_SPACE + arguments["e"]
        case "acc" | "bar":
            return arguments["e"] + get_option("chr", "\u0302" if name == "acc" else "\u0305")
        case "m" | "eqArr" | "oMathPara":
            return "; ".join(items)
        case "mr":
            return " ".join(items)
    return "".join(text for _, text in children)
