"""`rhema serve --engine classic` gives what the library's classic engine gives."""

import pytest

import rhema

ASKED = {"question": "Why does ice float?", "answer": "Ice floats because it is less dense."}
REFERENCE = "Ice is less dense than water."


@pytest.mark.model
def test_the_desk_and_the_api_use_the_chosen_engine(serving, tmp_path, examples):
    pytest.importorskip("en_core_web_md")
    text = (examples / "essay-en.txt").read_text("utf-8")
    grade = rhema.grade(**ASKED, reference=REFERENCE, engine="classic")
    spans = [[c.start, c.end] for c in rhema.parse_essay(text, engine="classic").components]
    assert spans != [[c.start, c.end] for c in rhema.parse_essay(text).components]
    with serving(tmp_path, "--engine", "classic") as server:
        assert server.post("/api/grade", ASKED | {"reference": REFERENCE}).json()["score"] == grade.score
        focus = server.post("/api/focus", ASKED).json()["focus"]
        assert focus == [vars(span) for span in rhema.find_focus(**ASKED, engine="classic").focus]
        table = f"question,answer,reference\n{ASKED['question']},{ASKED['answer']},{REFERENCE}\n"
        quiz = server.start(server.upload({"class.csv": table}))
        assert server.export(quiz, "json").json()["score"] == grade.score
        uploaded = server.export(server.upload({"ann.txt": text}), "json")
        for reply in (uploaded, server.post("/api/essay", {"text": text})):
            assert [[c["start"], c["end"]] for c in reply.json()["components"]] == spans
