"""The start page and the Setup page in Chromium."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

REFERENCE = ".reference > textarea"


def get_question(page, number=1):
    return page.get_by_role("group", name=f"Question {number}")


def test_a_stale_setup_tab_is_refused(page, quiz):
    page.goto(f"{quiz.url}/setup")
    quiz.edit_question(1, references=["From tab A."])
    get_question(page).locator("[name=points]").fill("3")
    page.locator("#start").click()
    expect(page.locator("#toast")).to_contain_text("another tab")
    page.reload()
    expect(get_question(page).locator(REFERENCE)).to_have_value("From tab A.")
    expect(get_question(page).locator("[name=points]")).to_have_value("3")


def test_typed_references_outlast_reload_language_and_parsing_again(page, create_quiz):
    quiz = create_quiz("Why do drafts last?", "", 1, ["Night."], start=False)
    page.goto(f"{quiz.url}/setup")
    page.locator(REFERENCE).fill("The sun has set.")
    get_question(page).locator("[name=points]").fill("1,5")
    page.reload()
    page.get_by_role("link", name="Deutsch").click()
    page.locator("details.panel > summary").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Neu einlesen").click()
    expect(page.locator(REFERENCE)).to_have_value("The sun has set.")
    page.locator("#start").click()
    page.wait_for_url("**/questions/1")
    assert quiz.get_spec(1)["max_points"] == 1.5


def test_new_points_ask_to_rescale_or_keep_and_show_the_effect(page, quiz):
    quiz.save({7: {"mark": 1}}, 2)
    page.goto(f"{quiz.url}/setup")
    get_question(page, 2).locator("[name=points]").fill("4")
    page.locator("#start").click()
    expect(get_question(page, 2).get_by_label("Rescale")).to_be_focused()
    get_question(page, 2).get_by_label("Rescale").check()
    page.locator("#start").click()
    expect(page.locator("tr", has_text="rescaled")).to_contain_text("1 → 4")
    assert quiz.get_marks(2) == {7: 1}
    page.get_by_role("button", name="Save the change").click()
    page.wait_for_url("**/questions/*")
    assert quiz.get_marks(2) == {7: 4}


def test_points_below_a_mark_are_refused_even_without_a_reference(page, quiz):
    quiz.save({0: {"mark": 2}})
    page.goto(f"{quiz.url}/setup")
    get_question(page).locator(REFERENCE).fill("")
    get_question(page).locator("[name=points]").fill("1")
    get_question(page).get_by_label("Keep").check()
    page.locator("#start").click()
    expect(page.locator("#toast")).to_contain_text("an answer has 2 points")


def test_cancelling_after_an_edit_leaves_the_previous_state(server, page, create_quiz):
    quiz = create_quiz("Why?", "So it is.", 1, [f"Because of reason {n}." for n in range(2000)])
    quiz.save({0: {"mark": 1}})
    page.goto(f"{quiz.url}/setup")
    page.locator(REFERENCE).fill("Something else.")
    with page.expect_response("**/start"):
        page.locator("#start").click()
    server.post(f"{quiz.api}/cancel")
    server.settled(quiz.id)
    assert quiz.get_spec(1)["references"] == ["So it is."] and quiz.export_grades()[0]["mark"] == 1
    server.http.delete(quiz.api)


def test_an_edited_criterion_is_previewed_and_stored_as_canonical_text(desk, page, scheme_quiz):
    scheme_quiz.save({3: {"mark": 1}})
    page.goto(f"{scheme_quiz.url}/setup")
    expect(page.locator(".scheme-editor .chip")).to_contain_text(
        ["ethanol", "carbon dioxide", "not: lactic acid"]
    )
    page.locator(".scheme-editor summary").click()
    page.locator("[data-action=accepted_texts][data-target='2']").fill("")
    page.locator("[data-action=remove][data-target='1']").click()
    expect(page.locator(".key > .numbers [name=points]")).to_have_value("1")
    page.locator("[data-action=add]").first.fill("ethanol")
    desk.press("Enter")
    expect(page.locator(".key > .numbers [name=points]")).to_have_value("2")
    desk.assert_accessible()
    page.locator("#start").click()
    expect(page.locator("tr", has_text="ethanol and CO2")).to_contain_text("2 → 1")
    desk.assert_accessible()
    assert scheme_quiz.get_answers()[0]["suggestion"] == 2
    page.locator("tr", has_text="🙂 alcohol").get_by_label("Change my mark").check()
    page.get_by_role("button", name="Save the change").click()
    page.wait_for_url("**/questions/1")
    assert scheme_quiz.get_spec(1)["references"][0].startswith("Mark scheme, format 1")
    assert (scheme_quiz.get_answers()[0]["suggestion"], scheme_quiz.get_marks()) == (1, {3: 0})


def test_unparsed_scheme_text_is_shown_until_it_is_resolved(page, create_quiz):
    scheme = "Mark scheme, format 1\nTotal: 1\nGroup: 1\n  Term: ethanol\nsee the other sheet"
    quiz = create_quiz("Name the product.", scheme, 1, ["ethanol"])
    assert quiz.get_answers()[0]["reason"] == "unparsed_scheme"
    page.goto(f"{quiz.url}/setup")
    expect(page.locator(".unparsed")).to_contain_text("see the other sheet")
    page.get_by_role("button", name="It is only guidance").click()
    page.locator("#start").click()
    page.wait_for_url("**/questions/1")
    assert quiz.get_answers()[0]["reason"] is None


def test_a_question_text_can_be_typed(page, create_quiz):
    quiz = create_quiz("Question 1", "The sun has set.", 1, ["Night."], start=False)
    page.goto(f"{quiz.url}/setup")
    page.locator("[name=text]").fill("Why is it dark at night?")
    page.locator("#start").click()
    expect(page.locator("h1")).to_have_text("Why is it dark at night?")


def test_a_project_is_exported_whole_and_imported(server, desk, page, quiz, open_quiz, tmp_path):
    quiz.save({0: {"mark": 1, "comment": "Kept."}})
    desk.open(quiz)
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as started:
        page.get_by_role("link", name="Export the whole project").click()
    started.value.save_as(path := tmp_path / started.value.suggested_filename)
    page.goto("/")
    page.locator("#files").set_input_files(path)
    page.wait_for_url("**/questions/*")
    imported = open_quiz(server, page.url.split("/")[-3])
    assert imported.id != quiz.id and imported.export_grades() == quiz.export_grades()


@pytest.mark.parametrize(
    ("old", "new"), [('"created":"2', '"created":"x'), ('"state"', '"stake"'), ('{"name', '["name')]
)
def test_a_damaged_project_is_named_and_can_be_deleted(server, page, quiz, quiz_template, old, new):
    with closing(sqlite3.connect(quiz.path)) as db, db:
        db.execute("UPDATE metadata SET record = replace(record, ?, ?)", [old, new])
    page.goto("/")
    expect(page.locator(".entry", has_text=quiz.id)).to_contain_text("is damaged")
    expect(page.locator(f"a[href$='{quiz_template}']")).to_be_visible()
    page.on("dialog", lambda dialog: dialog.accept())
    page.locator(f"[data-delete='{quiz.id}']").click()
    expect(page.locator(f"[data-delete='{quiz.id}']")).to_have_count(0)
    assert not quiz.path.exists()


def test_a_double_click_on_an_example_makes_one_project(server, page):
    before = set(server.data.rglob("*.sqlite"))
    page.goto("/")
    page.locator("[data-example=quiz]").evaluate("(button) => { button.click(); button.click(); }")
    page.wait_for_url("**/setup")
    assert len(set(server.data.rglob("*.sqlite")) - before) == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Name:\tAnn Lee\nClass:\t9b\n\nBuses should be free.\n\nThey take cars off the road.",
            ("essays", 1),
        ),
        ('student\tquestion\tanswer\nAnn\tWhy?\t"So\nit is."\nBo\tWhy?\tNo.', ("quiz", 2)),
    ],
)
def test_pasted_text_is_an_essay_or_cells(server, page, text, expected):
    page.goto("/")
    page.get_by_label("Or paste text").fill(text)
    page.get_by_role("button", name="Read it").click()
    page.wait_for_url("**/projects/**")
    metadata = server.settled(page.url.split("/")[4])
    assert (metadata["kind"], metadata["item_count"]) == expected


def test_a_faulty_key_is_named_and_another_can_be_loaded(page, class_csv):
    def create_file(name, text):
        return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}

    faulty = create_file("key.csv", "question,reference,points\nWhat does a plant take in?,Water.,many\n")
    page.goto("/")
    page.locator("#files").set_input_files([create_file("class.csv", class_csv), faulty])
    expect(page.locator("main")).to_contain_text("many")
    page.locator("#key").set_input_files(
        create_file("new.csv", "question,reference\nWhat does a plant take in?,Light.\n")
    )
    expect(get_question(page, 2).locator(REFERENCE)).to_have_value("Light.")
