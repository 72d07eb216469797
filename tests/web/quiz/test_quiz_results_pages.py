"""The Class page, the students' pages and the export dialog, and the whole job from upload to handback."""

import csv
import io
import zipfile

import pytest
from playwright.sync_api import expect

from tests.web.conftest import wait_until

ATTEMPTS = """student,email,attempt,question,reference,answer,mark
Ann,ann@school.example,1,Why is it dark?,The sun has set.,Cats.,0
Ann,ann@school.example,2,Why is it dark?,The sun has set.,The sun has set.,1
Bo,bo@school.example,1,Why is it dark?,The sun has set.,Dogs.,0
"""


def test_a_quiz_from_upload_to_handback(server, desk, page, class_csv, tmp_path):
    def assert_markup_is_text():
        expect(page.locator("main")).to_contain_text(server.markup)
        assert page.title() != "hacked" and not page.locator("main img").count()

    # With these question texts, the server's bank has no marks from other tests to offer.
    (tmp_path / "class.csv").write_text(class_csv.replace('?"', ', and why?"'))
    page.goto("/")
    page.locator("#files").set_input_files(tmp_path / "class.csv")
    expect(page.locator(".facts")).to_contain_text("7 students 2 questions 14 answers")
    plants = page.get_by_role("group", name="Question 2")
    plants.locator(".reference > textarea").first.fill("1 mark for water, 1 mark for carbon dioxide")
    plants.locator(".key > .numbers [name=points]").fill("2")
    expect(plants.locator(".chip")).to_contain_text(["water", "carbon dioxide"])
    page.get_by_role("button", name="Start marking").click()
    page.wait_for_url("**/questions/*")
    page.goto(page.url[:-1] + "1")
    assert_markup_is_text()

    desk.select(0)
    desk.press("2")
    desk.select(0)
    desk.press("ArrowRight", "ArrowDown", "1", ".", "5", "Enter", "ArrowLeft")
    desk.get_card(6).locator("[data-action=note]").click()
    page.keyboard.type(server.markup)
    desk.press("Enter", *["0"] * page.locator(".card:not([data-state=marked])").count())
    expect(page.locator("#left")).to_have_text("All marked")
    desk.press("n")
    page.wait_for_url("**/questions/2")
    page.locator(".card.current").wait_for()
    desk.press(*["Enter"] * page.locator(".card").count())
    expect(page.locator("#left")).to_have_text("All marked")
    desk.press("Enter")
    page.wait_for_url("**/class")
    assert_markup_is_text()
    page.get_by_label("Grade boundaries").fill("Distinction=90, Pass=50, Fail=0")
    with page.expect_navigation():
        desk.press("Enter")
    expect(page.locator("tr", has_text="Amara")).to_contain_text("Distinction")

    rows = list(csv.DictReader(io.StringIO(desk.download("csv", tmp_path).read_text("utf-8-sig"))))
    assert [row["mark"] for row in rows[:9]] == ["2", "1.5", "2", "0", "0", "0", "0", "2", "1"]
    assert rows[6]["student"] == rows[6]["answer"] == rows[6]["comment"] == server.markup
    page.goto(desk.download("handback", tmp_path).as_uri())
    assert_markup_is_text()
    expect(page.locator("main")).to_contain_text("Distinction")
    desk.assert_accessible()


def test_a_quiz_from_upload_to_handback_in_firefox(firefox, tmp_path):
    from selenium.webdriver import ActionChains, Keys

    def find(selector):
        return firefox.find_element("css selector", selector)

    rows = "student,question,answer\nAnn,Name two products.,ethanol and CO2\n"
    rows += "Bo,Name two products.,ethanol\n"
    (tmp_path / "class.csv").write_text(rows)
    find("#files").send_keys(str(tmp_path / "class.csv"))
    find(".reference > textarea").send_keys("1 mark for ethanol, 1 mark for carbon dioxide (allow CO2)")
    wait_until(lambda: find(".key > .numbers [name=points]").get_property("value") == "2")
    find("#start").click()
    find(".card.current")
    ActionChains(firefox).send_keys(Keys.ENTER, "q", "c", "Not shown.", Keys.ENTER).perform()
    find(".card.current .comment:not([hidden])")
    find("body[data-saved=true]")
    assert find("#left").text == "All marked"
    find("header [data-opens=export]").click()
    find("[name=format][value=handback]").click()
    find("[name=each]").click()
    find("#download").click()
    (path,) = wait_until(lambda: list(filter(zipfile.is_zipfile, firefox.download_directory.glob("*.zip"))))
    with zipfile.ZipFile(path) as archive:
        ann, bo = (archive.read(name).decode() for name in sorted(archive.namelist()))
    assert "Not shown." in bo and "Not shown." not in ann and ">Ann" not in bo


def test_a_gradebook_waits_until_suggestions_are_accepted(desk, page, quiz, tmp_path):
    quiz.save({position: {"mark": 0} for position in range(3, 7)})
    quiz.save({position: {"mark": 1} for position in range(7, 14)}, 2)
    desk.open(quiz)
    page.get_by_role("button", name="Export").click()
    expect(page.locator("#unaccepted")).to_contain_text("3 marks are suggestions")
    page.locator("[name=format][value=moodle]").check()
    page.locator("#download").click()
    expect(page.locator("#export [role=alert]")).to_contain_text("accept or review")
    page.locator("#accept-rest").click()
    expect(page.locator("#unfinished")).to_be_hidden()
    assert "Amara,3" in desk.download("moodle", tmp_path).read_text()
    expect(page.locator("#left")).to_have_text("All marked")


def test_students_who_are_left_out_are_named_before_the_download(page, quiz):
    quiz.save({0: {"mark": 0}, 1: {"mark": 2}} | {position: {"mark": 0} for position in range(3, 7)})
    quiz.save({position: {"mark": 1} for position in range(7, 14)}, 2)
    downloads = []
    page.on("download", lambda download: downloads.append(download))
    page.goto(f"{quiz.url}/class?language=de")
    page.get_by_role("button", name="Exportieren").click()
    page.locator("[name=format][value=moodle]").check()
    page.locator("#download").click()
    expect(page.locator("#export [role=alert]")).to_contain_text("Chloe")
    expect(page.locator("#export [role=alert]")).not_to_contain_text("Left out")
    expect(page.locator("#download")).to_have_text("Trotzdem herunterladen")
    assert not downloads


def test_a_sample_check_shows_its_result(desk, page, scheme_quiz):
    suggestions = {
        position: answer["suggestion"]
        for position, answer in scheme_quiz.get_answers().items()
        if not answer["reason"]
    }
    desk.open(scheme_quiz)
    page.get_by_role("button", name="Export").click()
    page.get_by_role("button", name="Check a sample").click()
    expect(page.locator("#sample-result")).to_have_text(f"0 of {len(suggestions)} marked.")
    desk.assert_accessible()
    for position, suggestion in suggestions.items():
        page.locator(f"#answer-{position} [name=mark]").fill(str(suggestion if position else 0))
        desk.press("Tab")
    expect(page.locator("#sample-result")).to_contain_text(f"{len(suggestions) - 1} of {len(suggestions)}")
    expect(page.locator("#answer-0 .badge")).to_have_text("Suggested: 2")


def test_a_mark_is_found_and_changed_from_the_students_side(desk, page, scheme_quiz):
    page.goto(f"{scheme_quiz.url}/students")
    page.get_by_label("Find a student").fill("chlo")
    desk.press("Enter")
    expect(page.locator(".attempt-total")).to_contain_text("1 / 2")
    page.get_by_label("carbon dioxide").check()
    expect(page.locator(".attempt-total")).to_have_text("Total 2 / 2")
    page.get_by_label("Mark, out of 2").fill("1½")
    page.get_by_role("textbox", name="Comment").fill("Queried.")
    page.get_by_role("link", name="Class").click()
    page.wait_for_url("**/class")
    assert [scheme_quiz.get_answers()[2][name] for name in ("mark", "comment")] == [1.5, "Queried."]


def test_an_answer_that_cannot_be_graded_is_marked_by_hand(desk, page, create_quiz):
    quiz = create_quiz("Why is it dark?", "The sun has set.", 2, ["#NAME?", "Cats."], mark=["", "0"])
    page.goto(f"{quiz.url}/class")
    page.get_by_role("link", name="Mark it yourself").click()
    page.wait_for_url(f"{quiz.url}/students/**")
    page.get_by_label("Mark, out of 2").fill("2")
    desk.press("Tab")
    desk.wait_until_saved()
    assert "Amara,,,,,2" in quiz.export("canvas").text


def test_email_addresses_are_added_later(server, page, scheme_quiz):
    scheme_quiz.mark_all(question_count=1)
    assert scheme_quiz.export("moodle").status_code == 422
    page.goto(f"{scheme_quiz.url}/students")
    for index, field in enumerate(page.locator("#roster input").all()):
        field.fill(f"pupil{index}@school.example")
    page.get_by_role("button", name="Save the addresses").click()
    expect(page.locator("#roster-status")).to_have_text("6 addresses saved.")
    assert "pupil2@school.example,Chloe,1" in scheme_quiz.export("moodle").text
    assert (
        server.post(f"{scheme_quiz.api}/emails", {0: "PUPIL1@school.example"}).json()["code"]
        == "quiz.duplicate_email"
    )


def test_the_best_attempt_counts_on_the_class_page_and_in_the_gradebook(server, page, open_quiz):
    quiz = open_quiz(server, server.start(server.upload({"class.csv": ATTEMPTS})))
    page.goto(f"{quiz.url}/class")
    expect(page.locator(".tiles")).to_contain_text("50%")
    expect(page.locator("tr", has_text="Ann")).to_contain_text("attempt")
    assert "ann@school.example,Ann,1" in quiz.export("moodle").text


def test_a_student_with_missing_rows_is_named_as_incomplete(server, page):
    rows = "student,question,reference,answer,mark\n"
    rows += "Ann,Why?,So.,So.,1\nAnn,How?,Thus.,Thus.,1\nBo,Why?,So.,So.,1\n"
    page.goto(f"/projects/{server.start(server.upload({'class.csv': rows}))}/class")
    expect(page.locator("tr", has_text="Ann")).to_contain_text("Complete")
    expect(page.locator("tr", has_text="Bo")).to_contain_text("Incomplete")


def test_the_class_page_keeps_its_sort_order_on_back(page, scheme_quiz):
    page.goto(f"{scheme_quiz.url}/class")
    for _ in range(2):
        page.get_by_role("button", name="Student").click()
    page.locator("tbody th a").first.click()
    expect(page.locator("h1")).to_have_text("Finn")
    page.go_back()
    expect(page.locator("tbody th a").first).to_have_text("Finn")


@pytest.mark.parametrize(("language", "width"), [("en", 1280), ("de", 360)])
def test_every_quiz_page_is_accessible(desk, page, scheme_quiz, language, width):
    page.set_viewport_size({"width": width, "height": 800})
    scheme_quiz.save({5: {"mark": 0}})
    for path in (
        f"/?language={language}",
        "/bank",
        *(f"{scheme_quiz.url}/{name}" for name in ("class", "setup", "students", "students/0")),
    ):
        page.goto(path)
        expect(page.locator("html")).to_have_attribute("lang", language)
        desk.assert_accessible()
    desk.open(scheme_quiz, 0)
    assert page.evaluate(
        "[...document.querySelectorAll('.why')].every((line) => line.scrollWidth <= line.clientWidth)"
    )
    desk.press("ArrowRight", "1")
    desk.assert_accessible()
    for key in ("c", "?"):
        desk.press(key)
        desk.assert_accessible()
        desk.press("Escape")
    page.locator("[data-opens=export]").click()
    expect(page.locator("#unfinished")).to_be_visible()
    desk.assert_accessible()
