"""A study that pays a bonus, with people whose points are chosen."""

from sqlalchemy import text

from tests.support.lab import checked


class PaidStudy:
    def __init__(self, lab, **protocol):
        picture = lab.upload()
        self.lab, self.truth = lab, lab.levels(picture)
        self.slug = lab.study(pictures=[picture], **{"bonus_per_point": 0.1} | protocol)
        self.path = f"/studies/{self.slug}"

    def play(self, guest, points, trials=5):
        for trial in range(trials):
            truth = int(self.truth[guest.trial["y"], guest.trial["x"]])
            guest.solve([truth] if trial < points else [truth ^ 1, truth])
        return guest

    def person(self, id, points=5, trials=5):
        return self.play(self.lab.join(self.slug, external_id=id), points, trials)

    def leave_idle(self, guest):
        """Move everything that they did a day back."""
        with self.lab.engine.begin() as connection:
            for statement in (
                "UPDATE guess SET stored_at = stored_at - 86400 WHERE participant_id = :id",
                "UPDATE participant SET seen_at = seen_at - 86400, joined_at = joined_at - 86400 "
                "WHERE id = :id",
            ):
                connection.execute(text(statement), {"id": guest.id})

    def set_rate(self, rate):
        checked(self.lab.request("PATCH", self.path, json={"bonus_per_point": rate}))

    def pay(self, **body):
        """The files of the batches that one click makes."""
        made = self.lab.post(f"{self.path}/batches", body or None)["batches"]
        return [self.file(batch["number"]) for batch in made]

    def file(self, number):
        reply = self.lab.request("GET", f"{self.path}/batches/{number}.csv")
        assert reply.headers["content-type"].startswith("text/csv"), reply.text
        return reply.text

    def nobody_is_owed(self):
        return self.lab.request("POST", f"{self.path}/batches").status_code == 409

    def bonuses(self):
        return self.lab.get(f"{self.path}/bonuses")
