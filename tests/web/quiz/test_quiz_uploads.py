"""Uploads that belong together, open questions, further classes and the question bank, in Chromium."""

import io
import json
import zipfile

import docx
import pytest
from playwright.sync_api import expect

QUESTION = "Why is the sky dark at night?"
KEY = f"question,reference,points\n{QUESTION},The sun has set.,2\n"


def create_file(name, content):
    return {
        "name": name,
        "mimeType": "application/octet-stream",
        "buffer": content if isinstance(content, bytes) else content.encode(),
    }


def create_class(*answers, question=QUESTION):
    return f"Name,{question}\n" + "".join(
        f"{name},{text}\n" for name, text in zip(["Ann", "Bo", "Cy"], answers, strict=False)
    )


def create_docx_key():
    document, stream = docx.Document(), io.BytesIO()
    document.add_paragraph(f"1. {QUESTION}")
    document.add_paragraph("The sun has set.")
    document.save(stream)
    return stream.getvalue()


def create_zip(name, text):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return stream.getvalue()


def upload(page, files):
    page.goto("/")
    page.locator("#files").set_input_files([create_file(name, content) for name, content in files.items()])
    page.wait_for_url("**/setup")


@pytest.mark.parametrize(
    ("get_files", "expected"),
    [
        (
            lambda: {
                "9a.csv": create_class("Night.", "Cats."),
                "key.csv": KEY,
                "9b.csv": create_class("Sun."),
            },
            "2 classes 3 students 1 question",
        ),
        (
            lambda: {
                "forms.csv.zip": create_zip("forms.csv", create_class("Night.", "Cats.")),
                "key.csv": KEY,
            },
            "2 students 1 question",
        ),
        (
            lambda: {"9a.csv": create_class("Night.", "Cats."), "key.docx": create_docx_key()},
            "2 students 1 question",
        ),
    ],
    ids=["two classes", "zipped export", "docx key"],
)
def test_files_that_belong_together_make_one_quiz(page, get_files, expected):
    upload(page, get_files())
    expect(page.locator(".facts")).to_contain_text(expected)
    expect(page.locator(".reference > textarea")).to_have_value("The sun has set.")


def test_an_open_question_is_a_choice_beside_a_preview(desk, page):
    upload(page, {"a.csv": "question,reference,foo,bar\nWhy?,So.,Ann,Because.\n"})
    expect(page.locator(".data-preview")).to_contain_text("Because.")
    assert "--" not in page.locator("main").inner_text()
    desk.assert_accessible()
    page.locator(".open-question").get_by_label("bar").check()
    page.get_by_role("button", name="Read it this way").click()
    expect(page.locator(".sample")).to_contain_text("Because.")


def test_an_assumed_encoding_is_named_and_can_be_changed(page):
    upload(page, {"a.csv": create_class("Die Wärme fehlt.", "Nacht.").encode("mac_roman")})
    expect(page.locator(".open-question")).to_contain_text("WŠrme")
    page.locator(".open-question").get_by_label("Macintosh").check()
    page.get_by_role("button", name="Read it this way").click()
    expect(page.locator(".sample")).to_contain_text("Die Wärme fehlt.")
    expect(page.locator(".open-question")).to_have_count(0)


def test_a_further_class_joins_the_questions_and_can_be_removed(server, page, open_quiz):
    quiz = open_quiz(
        server, server.start(server.upload({"9a.csv": create_class("Night.", "Cats."), "key.csv": KEY}))
    )
    quiz.save({0: {"mark": 1}})
    quiz.edit_question(1, text="Why is it dark?", references=["No sun."])
    page.goto(f"{quiz.url}/setup")
    page.locator("#class-files").set_input_files(
        create_file("9b.csv", create_class("Night.", "Bär.").encode("cp1252"))
    )
    page.get_by_role("button", name="Add the class as it is").click()
    page.wait_for_url("**/questions/1")
    grades = quiz.export_grades()
    assert [(grade["id"].split("/")[0], grade["question"]) for grade in grades] == [
        (name, "Why is it dark?") for name in ("9a", "9a", "9b", "9b")
    ]
    assert (grades[2]["suggestion"], grades[2]["needs_review"], grades[3]["answer"]) == (1, False, "Bär.")
    assert len(quiz.export("json", class_id=2).text.splitlines()) == 2
    page.goto(f"{quiz.url}/class")
    expect(page.get_by_role("link", name="Ann")).to_have_count(2)
    page.goto(f"{quiz.url}/setup")
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete 9b").click()
    expect(page.locator(".facts")).to_contain_text("2 answers")
    assert quiz.get_marks() == {0: 1}


def test_the_bank_offers_a_marked_question_and_forgets_what_is_deleted(
    server, desk, page, create_quiz, open_quiz
):
    question = "Why do owls hunt at night?"
    first = create_quiz(
        question, "Their prey is active then.", 3, ["Mice are out.", "They like the moon.", "No idea why."]
    )
    first.save({0: {"mark": 2, "comment": "Private."}, 1: {"mark": 1}, 2: {"mark": 0}})
    upload(page, {"next.csv": create_class("Mice are out.", "They like the moon.", question=question)})
    expect(page.locator(".offer")).to_contain_text("Learn from those 3 marks")
    page.locator(".key > .numbers [name=points]").fill("4")
    expect(page.get_by_label("Learn from")).to_be_hidden()
    page.get_by_role("button", name="Use that scheme").click()
    page.locator("#start").click()
    page.wait_for_url("**/questions/1")
    answers = open_quiz(server, page.url.split("/")[4]).get_answers().values()
    assert [(answer["suggestion"], answer["reason"]) for answer in answers] == [(2, None), (1, None)]

    page.goto("/bank")
    entry = page.locator(".banked", has_text=question)
    entry.locator("summary").click()
    entry.get_by_role("button", name="Delete They like the moon.").click()
    expect(entry.locator("summary")).to_have_text("2 answers")
    first.save({2: {"mark": None}})
    text = server.get("/api/bank").text
    (banked,) = [item for item in json.loads(text)["questions"] if item["text"] == question]
    assert [answer["text"] for answer in banked["answers"]] == ["Mice are out."]
    assert "Private." not in text and "Amara" not in text
    page.on("dialog", lambda dialog: dialog.accept())
    entry.locator("[data-delete-question]").click()
    expect(entry).to_have_count(0)
    assert question not in server.get("/api/bank").text
    page.locator("#bank-file").set_input_files(create_file("bank.json", text))
    expect(entry.locator("summary")).to_have_text("1 answer")
