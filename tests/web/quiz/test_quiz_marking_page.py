"""The marking page in Chromium."""

import pytest
from playwright.sync_api import expect


def test_new_suggestions_move_no_card(desk, page, quiz):
    desk.open(quiz)
    get_layout = (
        "[...document.querySelectorAll('.card')].map((c) => [c.dataset.key, c.offsetTop, c.offsetHeight])"
    )
    before = page.evaluate(get_layout)
    for position in (3, 6, 0):
        desk.get_card(position).locator("[data-mark='1']").click()
    expect(page.locator("#agreement")).to_contain_text("of your")
    desk.wait_until_saved()
    assert page.evaluate(get_layout) == before


def test_a_key_does_not_mark_a_card_outside_the_viewport(desk, page, quiz):
    page.set_viewport_size({"width": 1280, "height": 300})
    desk.open(quiz)
    page.mouse.wheel(0, 5000)
    expect(page.locator(".card.current")).not_to_be_in_viewport()
    desk.press("1")
    expect(page.locator(".card.current")).to_be_in_viewport()
    expect(page.locator("#tally")).to_contain_text("0 marked")


def test_a_split_outlasts_a_reload_and_can_be_undone(desk, page, quiz):
    desk.open(quiz, 0)
    desk.press("ArrowRight", "s", "0")
    desk.wait_until_saved()
    desk.open(quiz)
    expect(desk.get_card(0).locator(".answer")).to_have_count(1)
    expect(desk.get_card(0)).to_have_attribute("data-state", "marked")
    desk.press("u", "u")
    expect(desk.get_card(0).locator(".copies").first).to_have_text("×3")


def test_answers_with_the_same_points_share_a_card_and_a_key_toggles_a_criterion(desk, scheme_quiz):
    desk.open(scheme_quiz, 2)
    card = desk.get_card(2)
    expect(card.locator(".answer")).to_have_count(2)
    expect(card.locator("mark[data-key=Q]")).to_have_text(["ethanol", "alcohol"])
    expect(card.locator("[data-tick][aria-pressed=true]")).to_contain_text(["ethanol"])
    desk.press("w")
    expect(card.locator("[data-mark][aria-pressed=true]")).to_have_text("2")
    desk.press("q")
    expect(card.locator("mark")).to_have_count(0)
    desk.select(0)
    desk.press("Enter")
    desk.wait_until_saved()
    assert scheme_quiz.get_marks() == {0: 2, 1: 2, 2: 1, 3: 1}
    assert [scheme_quiz.get_answers()[index]["ticked_criteria"] for index in (0, 3)] == [["1", "2"], ["2"]]


def test_a_second_tab_is_refused_and_shown_the_stored_mark(desk, page, quiz):
    desk.open(quiz, 0)
    quiz.save({position: {"mark": 2} for position in range(3)})
    desk.press("0")
    expect(page.locator("#toast")).to_contain_text("another tab")
    expect(desk.get_card(0).locator("[aria-pressed=true]")).to_have_text("2")


def test_an_open_dialog_does_not_overwrite_another_tab_and_keeps_its_comment(desk, page, quiz):
    desk.open(quiz, 0)
    desk.press("c")
    page.keyboard.type("From A")
    quiz.save({0: {"mark": 1, "comment": "From B"}})
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#tally")).to_contain_text("1 marked")
    desk.press("Enter")
    expect(page.locator("#note .notice")).to_contain_text("another tab")
    expect(page.locator("#note textarea")).to_have_value("From A")
    assert [(answer["mark"], answer["comment"]) for answer in quiz.get_answers().values()][:2] == [
        (1, "From B"),
        (None, ""),
    ]


def test_an_open_tab_cannot_mark_against_an_old_maximum(desk, page, quiz):
    desk.open(quiz, 0)
    quiz.edit_question(1, points="4")
    desk.press("f")
    expect(page.locator("#toast")).to_contain_text("another tab")
    assert quiz.get_marks() == {}


@pytest.mark.parametrize(
    ("text", "keys", "expected"),
    [
        ("1.5", ["Enter"], 1.5),
        ("1,5", ["Enter", "u"], None),
        ("1.5", ["Escape"], None),
        (".5", ["Enter"], 0.5),
        ("7.5", ["Enter", "Escape"], None),
    ],
)
def test_a_typed_decimal_is_one_action(desk, page, create_quiz, text, keys, expected):
    quiz = create_quiz("Why is it dark?", "The sun has set.", 6, ["Night.", "The sun has set."])
    desk.open(quiz, 0)
    page.keyboard.type(text)
    desk.press(*keys)
    desk.wait_until_saved()
    assert quiz.get_marks() == ({} if expected is None else {0: expected})


def test_a_fraction_is_accepted_and_h_never_gives_full_marks(desk, page, create_quiz):
    quiz = create_quiz("Why is it dark?", "The sun has set.", 0.5, ["Night.", "The sun has set."])
    desk.open(quiz, 0)
    desk.press("h")
    desk.select(1)
    desk.press("m")
    page.locator("#note [name=mark]").fill("½")
    desk.press("Enter")
    desk.wait_until_saved()
    assert quiz.get_marks() == {0: 0.25, 1: 0.5}


def test_the_dialog_spares_members_with_a_mark_or_a_comment(desk, page, quiz):
    quiz.save({1: {"mark": 1, "comment": "Own"}})
    desk.open(quiz)
    desk.get_card(0).locator("[data-action=note]").click()
    page.locator("#note [name=mark]").fill("2")
    page.locator("#note textarea").fill("For all")
    desk.press("Enter")
    desk.wait_until_saved()
    answers = [(answer["mark"], answer["comment"]) for answer in quiz.get_answers().values()]
    assert answers[:3] == [(2, "For all"), (1, "Own"), (2, "For all")]


def test_a_failed_undo_can_be_repeated(desk, page, scheme_quiz):
    desk.open(scheme_quiz, 4)
    desk.press("2")
    desk.select(0)
    desk.press("1")
    desk.wait_until_saved()
    page.context.set_offline(True)
    desk.press("u")
    expect(page.locator("#toast")).to_contain_text("Not saved")
    page.context.set_offline(False)
    desk.press("u")
    expect(page.locator("#toast")).to_be_hidden()
    assert scheme_quiz.get_marks() == {4: 2}


def test_a_mark_that_was_not_saved_leaves_the_page(desk, page, quiz):
    desk.open(quiz)
    page.context.set_offline(True)
    desk.press("1")
    expect(page.locator("#toast")).to_contain_text("Not saved")
    expect(page.locator("#tally")).to_contain_text("0 marked")


def test_a_digit_after_the_last_card_marks_nothing(desk, page, quiz):
    desk.open(quiz)
    desk.press(*["2"] * page.locator(".card").count(), "0")
    desk.wait_until_saved()
    assert quiz.get_marks() == dict.fromkeys(range(7), 2)


def test_keys_work_after_the_export_dialog(desk, page, quiz):
    desk.open(quiz, 0)
    page.get_by_role("button", name="Export").click()
    desk.press("Escape", "1")
    expect(page.locator("#tally")).to_contain_text("3 marked")


def test_a_long_reference_leaves_the_buttons_and_questions_in_view(desk, page, quiz):
    quiz.edit_question(
        1, references=["Ice is less dense than water, as its molecules are further apart and " * 40]
    )
    desk.open(quiz)
    for selector in ("#accept-all", "#undo", ".questions a >> nth=1"):
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("uploaded", ["1?", "3"])
def test_an_invalid_uploaded_mark_goes_to_review_and_can_be_marked(desk, page, create_quiz, uploaded):
    quiz = create_quiz(
        "Why is it dark?", "The sun has set.", 2, ["The sun has set.", "Cats."], mark=[uploaded, "0"]
    )
    desk.open(quiz, 0)
    expect(page.locator("#left")).to_contain_text("1 answer left")
    expect(desk.get_card(0)).to_contain_text(f"“{uploaded}”")
    desk.press("2")
    desk.wait_until_saved()
    assert [grade["mark"] for grade in quiz.export_grades()] == [2, 0]
