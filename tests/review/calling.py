"""A reviewer who makes the same calls as the pages' scripts."""

import re

import requests


class Reviewer:
    def __init__(self, access):
        self.address, self.session = access.address, requests.Session()
        self.session.trust_env, self.session.headers["origin"] = False, access.address
        self.session.get(access.entrance)

    def get(self, path):
        return self.session.get(self.address + path)

    def post(self, name, table=1, version=0, **body):
        return self.session.post(f"{self.address}/api/{name}", json={"table": table, "version": version, **body})

    def act(self, draft=None, table=1, **action):
        """Return the unsaved changes after one more action."""
        answer = self.post("preview", table, draft=draft or {}, action=action)
        assert answer.ok, answer.text
        return answer.json()["draft"]

    def listed(self, path):
        return re.findall(r'class="main" href="[^"]*">([^<]*)', self.get(path).text)
