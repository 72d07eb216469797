import json

import pytest

TOPICS = ("homework", "uniforms", "phones", "exams", "zoos", "cars", "sweets", "adverts")


@pytest.fixture
def essays(tmp_path):
    """Short essays, with a broken line and a repeated id among them."""
    lines = [
        json.dumps(
            {"id": topic, "text": f"I think schools should ban {topic}, because {topic} waste our time."}
        )
        for topic in TOPICS
    ]
    path = tmp_path / "essays.jsonl"
    path.write_text("\n".join([*lines[:6], "{broken", *lines[6:], lines[0]]) + "\n")
    return path


@pytest.fixture
def answers(tmp_path):
    """Three questions in turn, with a mark index the very end and a row that cannot be graded."""
    references = {
        "Why does ice float?": "It is less dense than water.",
        "Name two gases in air.": "Any two from: nitrogen; oxygen; argon",
        "Why is the sky blue?": "Air scatters blue.",
    }
    texts = ("It is less dense.", "Air scatters light.", "It is cold.", "It is cold.", "Because of the sea.")
    rows = [
        {
            "student": f"S{index}",
            "email": f"s{index}@example.org",
            "question": question,
            "reference": reference,
            "answer": text,
        }
        for index, text in enumerate(texts)
        for question, reference in references.items()
    ]
    rows[3]["mark"], rows[-1]["mark"] = 7, 1
    path = tmp_path / "answers.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path
