"""A paid study that recruits from the stand-in for Prolific."""

import pytest

from tests.support.lab import checked
from tests.support.paying import PaidStudy
from tests.support.prolific import TOKEN, pid

DRAFT = {"reward": "1.50", "places": 30, "minutes": 10}
# For tests of the calls, in which the database plays no part.
on_one_database = pytest.mark.parametrize("lab", ["sqlite"], indirect=True)


class OnProlific(PaidStudy):
    """`there` is the id of its newest study on Prolific."""

    def __init__(self, lab, prolific, **protocol):
        super().__init__(lab, **{"recruiter": {"kind": "prolific"}} | protocol)
        exits = lab.get(self.path)["recruiter"]["exits"]
        self.prolific, self.codes = prolific, {name: it["code"] for name, it in exits.items()}

    def ask(self, action, **body):
        return self.lab.request(
            "POST", f"{self.path}/prolific/{action}", json={"token": TOKEN} | body
        )

    def do(self, action, **body):
        return checked(self.ask(action, **body))

    def drafted(self, **draft):
        self.there = self.do("drafts", **DRAFT | draft)["id"]
        return self

    def submit(self, number, status="AWAITING REVIEW", exit="finished"):
        return self.prolific.submit(self.there, pid(number), status, self.codes.get(exit, exit))

    def finisher(self, number, points=5):
        self.submit(number)
        return self.person(pid(number), points)

    def batch(self, *points):
        """The number of a new batch, of finishers with these points."""
        for number, theirs in enumerate(points, 1):
            self.finisher(number, theirs)
        return self.lab.post(f"{self.path}/batches")["batches"][0]["number"]

    def outcomes(self, batch=1):
        return [each["outcome"] for each in self.bonuses()["batches"][batch - 1]["payouts"]]

    def excluded(self):
        people = self.lab.get(f"{self.path}/participants")["items"]
        return {one["participant"]: one["exclusion_reason"] for one in people if one["excluded"]}
