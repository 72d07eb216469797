"""The message catalogue against the codes that the source uses."""

import ast
import re
import string
from functools import cache
from pathlib import Path

import pytest

import rhema
from rhema.i18n import CATALOGUE_DIRECTORY, load_messages

SOURCE_DIRECTORY = Path(rhema.__file__).parent
AREAS = sorted(path.stem for path in CATALOGUE_DIRECTORY.glob("*.toml"))
ENTRIES = {f"{area}.{key}": entry for area in AREAS for key, entry in load_messages(area).items()}
CONSTRUCTORS = {"Message", "RhemaError", "InputError", "ModelError"}


def find_placeholders(template):
    return {re.match(r"\w*", name)[0] for _, name, _, _ in string.Formatter().parse(template) if name}


def find_constructor_calls():
    for path in SOURCE_DIRECTORY.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Call(func=ast.Name(id=name), args=[_, *_]) if name in CONSTRUCTORS:
                    yield f"{path.relative_to(SOURCE_DIRECTORY)}:{node.lineno}", node


@cache
def read_source():
    paths = (path for path in SOURCE_DIRECTORY.rglob("*") if path.suffix in (".py", ".html", ".js"))
    return "\n".join(path.read_text("utf-8") for path in paths)


@pytest.mark.parametrize("area", AREAS)
def test_entries_have_both_languages_and_same_placeholders(area):
    for key, entry in load_messages(area).items():
        assert set(entry) == {"en", "de"}, key
        assert find_placeholders(entry["en"]) == find_placeholders(entry["de"]), key


def test_errors_and_messages_use_catalogue_codes_with_all_parameters():
    faults = []
    for location, call in find_constructor_calls():
        names = {keyword.arg for keyword in call.keywords}
        match call.args[0]:
            case ast.Constant(value=code) if code not in ENTRIES:
                faults.append(f"{location}: {code!r} is not in the catalogue")
            case ast.Constant(value=code) if None not in names:
                if missing := find_placeholders(ENTRIES[code]["en"]) - names:
                    faults.append(f"{location}: {code} lacks {missing}")
            case ast.JoinedStr() as text if " " in ast.unparse(text):
                faults.append(f"{location}: a sentence in place of a code")
    assert not faults, "\n".join(faults)


def test_every_entry_is_used():
    """A key counts as used if it is quoted, or if a code is built from one of its prefixes."""
    words = set(re.findall(r"""["'`](?:\w+\.)?([\w-]+)["'`]""", read_source()))
    prefixes = tuple(re.findall(r"""["'`]((?:\w+\.)?\w+[_.])(?:\$?\{|["'] ?[~+])""", read_source()))

    def is_used(code):
        key = code.partition(".")[2]
        return key in words or code.startswith(prefixes) or key.startswith(prefixes)

    assert [code for code in ENTRIES if not is_used(code)] == []
