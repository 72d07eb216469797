"""The access token: what it protects, how a browser gets it, and where it must not appear."""

import queue
import stat
from pathlib import Path

import httpx2
import pytest
from playwright.sync_api import expect

from rhema.web.server import open_browser


@pytest.fixture
def anonymous(server):
    with httpx2.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        yield client


@pytest.mark.parametrize("token", [None, "", "wrong", "ü"])
def test_project_routes_require_token(server, anonymous, essays, token):
    paths = server.get("/openapi.json").json()["paths"]
    routes = [
        (method, path) for path in paths if "projects" in path or "examples" in path for method in paths[path]
    ]
    assert len(routes) > 10
    for method, path in routes:
        url = path.replace("{id}", essays).replace("{number}", "1")
        response = anonymous.request(method, url, params={} if token is None else {"token": token})
        assert (response.status_code, response.json()["code"]) == (403, "server.token_required"), path
    assert server.get(f"/api/projects/{essays}").status_code == 200


@pytest.mark.parametrize("path", ["essay", "grade", pytest.param("focus", marks=pytest.mark.model)])
def test_stateless_routes_need_no_token(anonymous, path):
    body = {"text": "Hello.", "question": "Who?", "reference": "Ada", "answer": "Ada"}
    assert anonymous.post(f"/api/{path}", json=body).status_code == 200


@pytest.mark.parametrize(("language", "advice"), [("en", "open the address"), ("de", "die Adresse")])
def test_bookmark_explains_access_and_reveals_nothing(server, anonymous, essays, language, advice):
    response = anonymous.get(f"/projects/{essays}/class", headers={"Accept-Language": language})
    assert response.status_code == 403 and advice in response.text and "rhema serve" in response.text
    assert "ann.txt" not in response.text and server.token not in response.text


def test_printed_address_becomes_cookie(server, anonymous):
    response = anonymous.get(server.address)
    assert response.headers["location"] == f"{server.url}/" and "HttpOnly" in response.headers["set-cookie"]
    assert anonymous.get("/").status_code == 200


def test_browser_logs_in_through_private_file(server, page, monkeypatch, tmp_path):
    arguments = queue.Queue()
    monkeypatch.setattr("webbrowser.open", arguments.put)
    page.context.clear_cookies()
    with open_browser(server.address, tmp_path):
        uri = arguments.get(timeout=60)
        assert server.token not in uri and stat.S_IMODE(Path.from_uri(uri).stat().st_mode) == 0o600
        page.goto(uri, wait_until="commit")
        expect(page.locator("#files")).to_be_attached()
    assert page.url == f"{server.url}/" and not Path.from_uri(uri).exists()
