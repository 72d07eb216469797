"""The essay pages in Chromium and Firefox."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from lxml import html
from playwright.sync_api import expect
from selenium.webdriver import ActionChains
from selenium.webdriver.support.wait import WebDriverWait

SELECT_WORDS = """([words, occurrence]) => {
  const nodes = [...document.querySelectorAll("#reading [data-offset]")].map((segment) => segment.firstChild);
  const node = nodes.filter(({ data }) => data.includes(words))[occurrence];
  const start = node.data.indexOf(words);
  getSelection().setBaseAndExtent(node, start, node, start + words.length);
}"""
ESSAY = "Uniforms should go.\n\nThey cost a lot. One is sixty pounds.\n\nThey itch.\n\nWe differ. So do they."
RUBRIC_TABLE = "Criterion\t2\t1\t0\nPosition\tClear\tVague\tNone\nEvidence\tRich\tThin\tNone"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def wait_until_saved(page):
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("body")).to_have_attribute("data-saved", "true")


def check_accessibility(page):
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def check_handback(path):
    """Both essays have one text. The first is marked, and its first next step is dismissed."""
    sheets = html.parse(path).getroot().find_class("handback")
    first, second = (" ".join(sheet.text_content().split()) for sheet in sheets)
    dismissed = " ".join(sheets[1].find_class("next-step")[0].text_content().split()[1:])
    assert all(text in first for text in ("3 / 4", "Grade B", "Clear", "Thin", "Which shop?"))
    assert dismissed in second and dismissed not in first and "Which shop?" not in second


def test_upload_to_handback_in_chromium(page, server, tmp_path):
    for name in ("ann", "bo"):
        (tmp_path / f"{name}.txt").write_text(f"{ESSAY} {server.markup}")
    page.goto("/")
    page.locator("#files").set_input_files([tmp_path / "ann.txt", tmp_path / "bo.txt"])
    page.get_by_role("button", name="Map the essays").click()
    page.get_by_role("link", name="Add a rubric").click()
    page.get_by_label("Criteria and levels").fill(RUBRIC_TABLE)
    expect(page.locator("#rubric-preview")).to_contain_text("4 points")
    page.get_by_label("Grade boundaries").fill("A=90,B=60,U=0")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="ann").click()
    expect(page.locator(".criterion.current .passages")).to_have_text("Uniforms should go.")
    expect(page.locator("#reading")).to_contain_text(server.markup)
    press(page, "2", "1")
    expect(page.locator(".essay-total")).to_contain_text("3 / 4")
    page.evaluate(SELECT_WORDS, ["sixty pounds", 0])
    press(page, "c")
    page.keyboard.type("Which shop?\n")
    expect(page.locator(".commented")).to_have_text("sixty pounds")
    page.locator(".next-step.is-draft").first.get_by_role("button", name="Dismiss").click()
    press(page, "n")
    expect(page.locator("h1")).to_contain_text("bo")
    page.get_by_role("button", name="Export").click()
    page.get_by_role("button", name="Download").click()
    expect(page.locator("#export .notice")).to_contain_text("1 essay has no total")
    with page.expect_download() as download:
        page.locator("#download").click()
    download.value.save_as(tmp_path / "handbacks.html")
    check_handback(tmp_path / "handbacks.html")
    page.goto((tmp_path / "handbacks.html").as_uri())
    page.locator(".comment button").hover()
    expect(page.locator(".lit")).to_have_text("sixty pounds")
    check_accessibility(page)


def test_upload_to_handback_in_firefox(firefox, tmp_path):
    wait = WebDriverWait(firefox, 60, poll_frequency=0.1)

    def find(selector):
        element = firefox.find_element("css selector", selector)
        wait.until(lambda _: firefox.execute_script("return document.readyState") == "complete")
        return element

    def type_keys(keys):
        ActionChains(firefox).send_keys(keys).perform()

    for name in ("ann", "bo"):
        (tmp_path / f"{name}.txt").write_text(ESSAY)
    find("#files").send_keys(f"{tmp_path / 'ann.txt'}\n{tmp_path / 'bo.txt'}")
    find("#setup .primary").click()
    find(".class-head a").click()
    firefox.execute_script("arguments[0].value = arguments[1]", find("[name=text]"), RUBRIC_TABLE)
    find("[name=boundaries]").send_keys("A=90,B=60,U=0")
    find("#rubric-form .primary").click()
    find("tbody a").click()
    find(".criterion.current")
    type_keys("21")
    find(".essay-total")
    firefox.execute_script(f"({SELECT_WORDS})(arguments)", "sixty pounds", 0)
    type_keys("c")
    find("#wording[open] textarea").send_keys("Which shop?\ue007")
    assert find(".commented").text == "sixty pounds"
    find(".next-step.is-draft [data-action=dismiss]").click()
    find(".is-dismissed")
    find("[data-opens=export]").click()
    find("#download").click()
    find("#export .notice:not([hidden])")
    find("#download").click()
    paths = wait.until(lambda _: [p for p in firefox.download_directory.glob("*.html") if p.stat().st_size])
    check_handback(paths[0])


def test_closed_editor_never_saves(page, project):
    page.goto(project.ann.page_url)
    page.get_by_role("button", name="Edit", exact=True).click()
    page.get_by_role("button", name="Done").click()
    page.locator("#fix-c4").click()
    page.locator("#correction [value=none]").check()
    press(page, "Enter")
    wait_until_saved(page)
    corrected = project.ann.get_state()
    page.get_by_role("link", name="Class").click()
    page.go_back()
    # Browsers differ in when they refill a form, so the test does it too.
    page.locator("#editor textarea").evaluate("(field) => (field.value = 'Restored by the browser.')")
    page.locator("#fix-c2").click()
    expect(page.locator("#correction")).to_be_visible()
    assert corrected["status"] == "checked" and project.ann.get_state() == corrected


def test_double_click_on_save_removes_one_part(page, project):
    ids = [component["id"] for component in project.ann.get_essay()["components"]]
    page.goto(project.ann.page_url)
    page.locator("#fix-c3").click()
    page.locator("#correction [value=none]").check()
    page.get_by_role("button", name="Save").dblclick()
    wait_until_saved(page)
    expect(page.locator("#toast")).to_be_hidden()
    assert [component["id"] for component in project.ann.get_essay()["components"]] == [
        id for id in ids if id != "c3"
    ]


def test_added_part_is_the_selected_occurrence(page, project):
    page.goto(project.ann.page_url)
    page.evaluate(SELECT_WORDS, ["sleep more", 1])
    page.locator("#add").click()
    page.locator("#part [value=counterclaim]").check()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#reading .part-counterclaim")).to_have_text("sleep more")
    essay = project.ann.get_essay()
    assert [part["start"] for part in essay["parts"] if part["type"] == "counterclaim"] == [
        essay["text"].rindex("sleep more")
    ]
    page.get_by_role("button", name="Counterclaim: Correct").click()
    page.locator("#part [value=conclusion]").check()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#reading .part-counterclaim")).to_have_count(0)


def test_typed_marks_and_reusable_comments(page, project):
    project.save_rubric(reusable_comments=["Source?", "Well put."])
    page.goto(project.ann.page_url)
    expect(page.locator(".criterion").last).to_contain_text("Energy is conserved.")
    page.keyboard.type("1,5\n")
    wait_until_saved(page)
    page.keyboard.type("10½\n")
    wait_until_saved(page)
    press(page, "1", "0")  # The second digit comes after the last criterion.
    page.evaluate(SELECT_WORDS, ["memory", 0])
    press(page, "Shift+Digit2", "Backspace", "a")
    wait_until_saved(page)
    state = project.ann.get_state()
    (comment,) = state["essay"]["assessment"]["comments"]
    assert project.ann.get_marks() == [1.5, 10.5, 1]
    assert (comment["text"], comment["passage"]["text"]) == ("Well put.", "memory")
    states = [draft["state"] for draft in state["drafts"]]
    assert states[0] == "dismissed" and "accepted" in states and "draft" not in states


def test_refused_comment_stays_in_its_dialog(page, project):
    page.goto(project.ann.page_url)
    project.ann.change("confirm")
    page.get_by_role("button", name="Comment").click()
    page.keyboard.type("A long thought\n")
    expect(page.locator("#wording .notice")).to_contain_text("another tab")
    expect(page.locator("#wording textarea")).to_have_value("A long thought")


def test_map_follows_edited_text(page, project):
    page.goto(project.bo.page_url)
    page.get_by_role("button", name="Edit", exact=True).click()
    field = page.locator("#editor textarea")
    press(page, "Control+Home", "Delete")
    page.keyboard.type("🙂 Our u")
    expect(page.locator(".thesis .node")).to_contain_text("Our uniforms")
    assert page.locator("#editor > div").text_content() == field.input_value()
    page.get_by_role("button", name="Done").click()
    expect(field).to_be_hidden()
    page.locator(".thesis .node").hover()
    expect(page.locator("#reading .lit")).to_have_text("Our uniforms should go")


def test_second_drafts_show_changes_and_addressed_feedback(page, project, tmp_path):
    project.save_rubric()
    project.ann.change("comments", {"text": "Always?", "words": "Sleep helps memory"})
    text = project.ann.change("confirm")["essay"]["text"]
    revised = text.replace("emptier.", "emptier. Half of the seats are free at nine.").replace(
        "helps memory", "often helps memory"
    )
    paths = [tmp_path / "Ann Lee_11_assignsubmission_file_b.txt", tmp_path / "second try.txt"]
    for path, content in zip(paths, (revised, project.bo.get_essay()["text"]), strict=True):
        path.write_bytes(content.encode())
    page.goto(f"/projects/{project.id}/class")
    page.locator("#second-drafts").set_input_files(paths)
    page.get_by_role("button", name="Map the essays").click()
    expect(page.locator("main .notice")).to_contain_text("No later draft was found for: bo@school.example")
    page.get_by_role("link", name="Ann Lee").click()
    expect(page.locator(".criterion")).to_have_count(3)
    page.get_by_role("button", name="Changes").click()
    expect(page.locator(".changes ins")).to_have_text(["often", "Half of the seats are free at nine."])
    expect(page.locator(".changes li", has_text="Buses are emptier”").locator(".good")).to_be_visible()
    expect(page.locator(".changes li", has_text="Always?")).to_contain_text("Changed")
    check_accessibility(page)
    page.get_by_role("link", name="Next essay").click()
    page.get_by_label("Earlier draft").select_option("bo@school.example")
    expect(page.locator("[data-panel=changes]")).to_contain_text("0 changes")


@pytest.mark.parametrize(("language", "width"), [("en", 1280), ("de", 375)])
def test_pages_are_accessible(page, project, language, width):
    project.save_rubric(boundaries="1-6", reusable_comments=["Source?"])
    project.ann.set_marks(2, 9, 1)
    project.ann.change("comments", {"text": "Why?", "words": "memory"})
    page.set_viewport_size({"width": width, "height": 800})
    for path in ("class", "rubric", "setup", "essays/1"):
        page.goto(f"/projects/{project.id}/{path}?language={language}")
        check_accessibility(page)
    page.locator("[data-shows=map]").click()
    check_accessibility(page)
    assert page.locator(".fix").first.bounding_box()["width"] >= (40 if width < 800 else 24)
    for opener in ("#add", "#fix-c3", ".pane-head [data-adds-comment]"):
        page.locator(opener).click()
        check_accessibility(page)
        press(page, "Escape")
