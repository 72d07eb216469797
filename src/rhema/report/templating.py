"""The Jinja environment of all HTML views, and rendering into one self-contained file."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from rhema.report.phrases import REPORT_AREAS, Phrases
from rhema.report.views.essay import get_result_name
from rhema.report.views.highlights import split_highlights

_PACKAGE = "rhema.report"


@cache
def get_environment(
    language: str, packages: tuple[str, ...] = (), areas: tuple[str, ...] = ()
) -> jinja2.Environment:
    """Return the reports' templates and phrases, extended by those of `packages` and catalogue `areas`."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package) for package in (_PACKAGE, *packages)]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_replace_control_characters,
    )
    environment.globals.update(
        t=Phrases(language, REPORT_AREAS + areas),
        split_highlights=split_highlights,
        get_result_name=get_result_name,
    )
    return environment


def render_standalone(
    template: str, language: str, frame: str, stylesheets: Sequence[str], /, **values: Any
) -> str:
    """Render `template` inside the template `frame`, with base.css, `stylesheets` and the scripts inline."""
    style, script = _concatenate("base.css", *stylesheets), _concatenate("linking.js", "sorting.js")
    policy = f"default-src 'none'; style-src '{_get_digest(style)}'; script-src '{_get_digest(script)}'"
    page = get_environment(language).get_template(template)
    return page.render(frame=frame, style=style, script=script, policy=policy, **values)


_CONTROL_CHARACTERS = dict.fromkeys({*range(32), *range(127, 160)} - {*b"\t\n\r\f"}, "\ufffd")


def _replace_control_characters(value: Any) -> Any:
    """Keep escape sequences from a terminal that prints the HTML. Offsets do not change."""
    return value.translate(_CONTROL_CHARACTERS) if isinstance(value, str) else value


def _concatenate(*names: str) -> str:
    return "".join(files(_PACKAGE).joinpath("static", name).read_text("utf-8") for name in names)


def _get_digest(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
