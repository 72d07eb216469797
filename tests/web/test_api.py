"""The library over HTTP, and the guard in front of it."""

import http.client
import json
import socket

import pytest

ICE = {"question": "Why does ice float?", "reference": "Ice is less dense than water."}


def test_essay_is_the_object_of_the_command_line(server, run, fake_engine, examples, tmp_path):
    essay = {"id": "ann", "text": "🙂 " + (examples / "essay-en.txt").read_text(encoding="utf-8")}
    (tmp_path / "in.jsonl").write_text(json.dumps(essay))
    result = server.post("/api/essay", essay).json()
    assert result == json.loads(run("essay", tmp_path / "in.jsonl", "--format", "json").stdout)
    assert result["text"] == essay["text"] and result["components"]


def test_a_bad_item_of_a_list_costs_no_other(server):
    first, second, third = server.post("/api/essay", [{"text": ""}, {"id": "x", "text": 3}, 7]).json()
    assert first["components"] == [] and second["id"] == "x" and "error" in second and "error" in third
    results = server.post(
        "/api/grade", [{"question": "Why?", "answer": "So."}, 7, ICE | {"answer": ""}]
    ).json()
    assert ["error" in result for result in results] == [True, True, False]
    assert server.post("/api/grade", []).json() == server.post("/api/essay", []).json() == []


def test_grade_learns_from_the_teachers_marks_only(server):
    row = ICE | {"answer": "It is cold.", "points": 2}
    marked, twin = server.post("/api/grade", [row | {"mark": 1.5}, row]).json()
    assert (marked["marked_by"], twin["marked_by"], twin["mark"]) == ("teacher", "model", 1.5)
    assert server.post("/api/grade", row | {"mark": 1.5, "marked_by": "model"}).json()["marked_by"] == "model"


def test_grade_accepts_numbers_and_its_own_output(server):
    grade = server.post(
        "/api/grade", {"id": 0, "question": "6 times 7?", "reference": 42, "answer": 42}
    ).json()
    assert (grade["id"], grade["answer"], grade["mark"]) == ("0", "42", 1)
    assert server.post("/api/grade", grade).json() == grade


@pytest.mark.model
def test_focus_takes_json_lines_without_a_content_type(server):
    line = json.dumps({"question": "Who won?", "answer": "Ada won the race."})
    first, second = server.post("/api/focus", content=f"{line}\n{line}\n").json()
    assert first["focus"] == second["focus"] and first["answer"] == "Ada won the race."
    assert all(first["answer"][span["start"] : span["end"]] == span["text"] for span in first["focus"])


@pytest.mark.parametrize("path", ["essay", "grade", "focus"])
@pytest.mark.parametrize("body", ["", "{", "3", "{}", "[" * 100_000, '{"text": [], "answer": {}}'], ids=len)
def test_a_wrong_body_gets_a_message(server, path, body):
    response = server.post(f"/api/{path}", content=body)
    assert response.status_code == 422 and response.json()["code"] in (
        "server.invalid_body",
        "server.invalid_fields",
    )


def test_half_a_surrogate_pair_comes_back(server):
    assert server.post("/api/essay", content='{"text": "a\\ud800"}').json()["text"] == "a\ud800"


def test_the_description_has_both_directions(server):
    description = server.get("/openapi.json").json()
    takes = description["paths"]["/api/grade"]["post"]["requestBody"]["content"]["application/json"]
    assert set(takes["schema"]["anyOf"][0]["required"]) == {"question", "answer", "reference"}
    assert {"Essay", "Grade", "Focus", "Failure"} <= description["components"]["schemas"].keys()
    assert server.get("/docs").status_code == 404


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "school.example"},
        {"Host": "localhost.school.example"},
        {"Origin": "https://school.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(server, header):
    assert server.get("/", headers=header).status_code == 403
    assert server.post("/api/essay", {"text": ""}, headers=header).status_code == 403
    assert server.post("/api/essay", {"text": ""}, headers={"Origin": server.url}).status_code == 200


@pytest.mark.parametrize("path", ["/", "/nowhere", "/api/projects/0", "/static/page.js"])
def test_every_response_has_the_policy(server, path):
    headers = server.get(path).headers
    assert headers["content-security-policy"].startswith("default-src 'self';")
    assert headers["cache-control"] == ("no-cache" if "static" in path else "no-store")


@pytest.mark.parametrize(("path", "size"), [("/api/projects", 200_000_001), ("/api/essay", 20_000_001)])
def test_a_body_over_the_limit_is_refused_unread(server, path, size):
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)
    headers = {"Content-Length": str(size), "Content-Type": "multipart/form-data; boundary=x"}
    connection.request("POST", f"{path}?token={server.token}", headers=headers)
    response = connection.getresponse()
    assert response.status == 413 and json.load(response)["code"] == "server.request_too_large"
    connection.close()


def test_it_listens_on_loopback_and_names_a_port_in_use(run, tmp_path):
    from rhema.web.server import open_listener

    with open_listener(0) as taken:
        host, port = taken.getsockname()
        assert (host, taken.family) == ("127.0.0.1", socket.AF_INET)
        result = run("serve", "--port", port, "--no-browser", "--data", tmp_path)
    assert result.returncode == 2 and f"port {port}" in result.stderr


def test_a_fault_is_logged_without_its_message(caplog):
    from rhema.projects.errors import log_exception

    try:
        int("what a student wrote")
    except ValueError as error:
        log_exception(error)
    assert "ValueError at" in caplog.text and "student" not in caplog.text


def test_the_language_is_the_browsers_until_one_is_picked(server):
    german = {"Accept-Language": "fr-CH, de;q=0.9, en;q=0.8"}
    assert "Projekt gibt es nicht" in server.get("/projects/0", headers=german).text
    assert '<html lang="de">' in server.get("/", headers=german).text
    assert '<html lang="en">' in server.get("/", headers=german | {"Cookie": "rhema_language=en"}).text
