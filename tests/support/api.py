"""The API as one user sees it, in this process."""

import json

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from evalsvc.core import accounts
from evalsvc.core.projects.members import own_project
from evalsvc.core.work.backlog import backlogs
from tests.support.factories import jsonl

PREFIX = "/api/v1/eval"


def work():
    """Do all the work that is due, as a worker would."""
    for backlog in backlogs().values():
        backlog.drain()


def strict_json(content):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(content, parse_constant=refuse)


class Api:
    def __init__(self, user, scope="full", project=None):
        self.user = user
        self.project = project or own_project(user)
        self.key = accounts.create_key(user, scope, project=self.project)
        self.client = Client(headers={"Authorization": f"Bearer {self.key}"})

    def get(self, path, **query):
        return self.client.get(PREFIX + path, query)

    def post(self, path, body=None):
        return self.client.post(PREFIX + path, body, content_type="application/json")

    def patch(self, path, body):
        return self.client.patch(PREFIX + path, body, content_type="application/json")

    def delete(self, path):
        return self.client.delete(PREFIX + path)

    def upload(self, content, filename="data.jsonl", **fields):
        file = SimpleUploadedFile(filename, content if isinstance(content, bytes) else jsonl(content))
        return self.client.post(f"{PREFIX}/oneshot/jobs", {"file": file, **fields})

    def submit(self, content, **fields):
        reply = self.upload(content, **fields)
        assert reply.status_code == 200, reply.content
        return reply.json()["eval_uid"]

    def job(self, uid):
        return strict_json(self.get(f"/oneshot/jobs/{uid}").content)

    def score(self, content, **fields):
        uid = self.submit(content, **fields)
        work()
        return self.job(uid)

    def result_url(self, uid):
        return self.post("/oneshot/results", {"eval_uid": uid}).json()["result"]["files"]["result.json"]

    def result(self, uid):
        return strict_json(Client().get(self.result_url(uid)).getvalue())
