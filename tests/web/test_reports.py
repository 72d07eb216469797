"""`--format html`, notebooks, and the phrases of all HTML views."""

from collections import Counter

import pytest
from lxml import html

import rhema
from rhema import Component, Essay, Failure, Relation
from rhema.i18n import load_messages
from rhema.report.phrases import REPORT_AREAS
from rhema.web.routes.common import DESK_AREAS

MARKUP = "<i id='theirs'>{{ 7 * 7 }}</i></script>"


def chain(length):
    """An essay in which each word is a reason for the word before it."""
    parts = [Component(f"c{n}", "premise" if n else "claim", 2 * n, 2 * n + 1, "a") for n in range(length)]
    edges = [Relation(f"c{n}", f"c{n - 1}", "support") for n in range(1, length)]
    return Essay("deep", "en", "a " * length, tuple(parts), tuple(edges))


@pytest.mark.model
def test_an_essays_report_is_one_file_with_all_of_the_text(run, examples, tmp_path):
    result = run("essay", examples / "essay-en.txt", tmp_path / "absent.txt", "-o", tmp_path / "out.html")
    report = html.parse(tmp_path / "out.html").getroot()
    (failure_row,) = report.xpath("//tr[th = 'absent']")
    assert result.returncode == 1 and "No such file" in failure_row.text_content()
    assert not report.xpath("//*[@src] | //link | //a[not(starts-with(@href, '#'))]")
    (prose,) = report.find_class("prose")
    assert prose.text_content().split() == (examples / "essay-en.txt").read_text(encoding="utf-8").split()
    marked = {mark.get("data-part") for mark in prose.iter("mark")}
    assert marked and marked == {node.get("data-part") for node in report.find_class("node")}


@pytest.mark.model
def test_a_quiz_report_speaks_the_language_of_its_questions(run, tmp_path):
    rows = (
        f"Name,Frage,Musterlösung,Antwort\n{MARKUP},Warum ist es nachts dunkel?,Die Sonne fehlt.,{MARKUP}\n"
    )
    (tmp_path / "in.csv").write_text(rows, encoding="utf-8")
    report = html.fromstring(run("grade", tmp_path / "in.csv", "--format", "html").stdout)
    assert report.get("lang") == "de" and report.text_content().count(MARKUP) == 2
    assert not report.xpath("//*[@id='theirs']")


def test_the_map_nests_each_part_under_what_it_points_at():
    deep = chain(4)
    essay = Essay(
        "a", "de", deep.text, deep.components, (*deep.relations[:2], Relation("c3", "c0", "attack"))
    )
    view = html.fromstring(essay._repr_html_())
    above = "ancestor::li[2]/div/button/@data-part"
    parents = {node.get("data-part"): node.xpath(above) for node in view.find_class("node")}
    assert parents == {"c0": [], "c1": ["c0"], "c2": ["c1"], "c3": ["c0"]}
    assert "Keine These" in view.text_content() and "Einwand" in view.text_content()


def test_a_very_deep_map_needs_no_recursion():
    assert rhema.show(chain(1100))._repr_html_().count('class="node"') == 1100


def test_a_notebook_shows_grades_and_keeps_text_as_text():
    grade = rhema.grade(question=MARKUP, reference="So.", answer="")
    for shown in (grade, rhema.show([Essay(MARKUP, "en", MARKUP), Failure(MARKUP, MARKUP)])):
        view = html.fromstring(shown._repr_html_())
        assert MARKUP in view.text_content() and not view.xpath("//*[@id='theirs']")
    with pytest.raises(TypeError):
        rhema.show([grade, chain(1)])


def test_page_phrase_keys_are_unique():
    keys = Counter(key for area in REPORT_AREAS + DESK_AREAS for key in load_messages(area))
    assert [key for key, count in keys.items() if count > 1] == []
