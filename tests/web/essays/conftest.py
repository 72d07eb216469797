"""A small class of essays on the fake engine, and helpers to change one."""

import json

import pytest

ANN = (
    "🙂 School should start later.\r\n\r\nWe learn more. We sleep more. Sleep helps memory.\r\n\r\n"
    "Buses are emptier.\r\n\r\nWe are calmer. We sleep more. Energy is conserved."
)
BO = "Uniforms should go.\n\nThey cost a lot. A blazer is sixty pounds.\n\nThey itch. Wool is rough."
RUBRIC = "Position\n2: Clear\n1: Vague\n0: None\nEvidence (12)\nStates that energy is conserved (1)"


class EssayClient:
    """The routes of one essay, at its latest revision."""

    def __init__(self, server, project, number):
        self.server, self.url = server, f"/api/projects/{project}/essays/{number}"
        self.page_url = self.url.removeprefix("/api")

    def get_state(self):
        return self.server.post(f"{self.url}/view").raise_for_status().json()

    def get_essay(self):
        return self.get_state()["essay"]

    def get_marks(self):
        return [criterion["mark"] for criterion in self.get_essay()["assessment"]["criteria"]]

    def send(self, step, body=None):
        return self.server.post(f"{self.url}/{step}?revision={self.get_state()['revision']}", body)

    def change(self, step, body=None):
        return self.send(step, body).raise_for_status().json()

    def set_marks(self, *marks):
        ids = [criterion["id"] for criterion in self.get_essay()["assessment"]["criteria"]]
        return self.send("marks", dict(zip(ids, marks, strict=False)))


class EssayProject:
    def __init__(self, server, id):
        self.server, self.id, self.rubric_revision = server, id, 0
        self.ann, self.bo = self.get_client(1), self.get_client(2)

    def get_client(self, number):
        return EssayClient(self.server, self.id, number)

    def save_rubric(self, text=RUBRIC, **fields):
        url = f"/api/projects/{self.id}/rubric?revision={self.rubric_revision}"
        response = self.server.http.put(url, json={"text": text, **fields})
        self.rubric_revision += response.is_success and not response.json()["warning"]
        return response

    def export(self, format, **fields):
        return self.server.export(self.id, format, **fields)


@pytest.fixture(scope="session")
def create_project(server):
    def create(texts):
        lines = (json.dumps({"id": id, "text": text}) for id, text in texts.items())
        return EssayProject(server, server.start(server.upload({"class.jsonl": "\n".join(lines)})))

    return create


@pytest.fixture(scope="session")
def mapped_class(create_project):
    return create_project({"Ann Lee_11_assignsubmission_file_a.txt": ANN, "bo@school.example": BO, "Cy": " "})


@pytest.fixture
def project(server, mapped_class):
    return EssayProject(server, server.copy(mapped_class.id))
