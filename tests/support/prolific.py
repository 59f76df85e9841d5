"""A stand-in for Prolific's API, on loopback. Like the service, it pays again when asked again."""

import atexit
import json
import re
import socket
import threading
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, urlsplit

TOKEN = "Zq7-stand-in-token_4kP9xW2mVb81"
FEE, VAT = Decimal(1) / 3, Decimal("0.2")  # VAT is on the fee
# Every installation that a test starts has this for Prolific's address, unless it has a stand-in's.
# The port is held and never listened on, so a connection is refused.
_held = socket.socket()
_held.bind(("127.0.0.1", 0))
atexit.register(_held.close)
NOWHERE = f"http://127.0.0.1:{_held.getsockname()[1]}"


def pid(number):
    """A participant's id, in Prolific's form."""
    return f"5f{number:022x}"


class Refused(Exception):
    def __init__(self, status, detail):
        self.status = status
        self.error = {"status": status, "error_code": 140007, "title": "Error", "detail": detail}


@dataclass
class Exchange:
    method: str
    path: str
    query: dict
    body: object
    authorization: str
    status: int | None = None
    reply: object = None
    spoilt: bool = False


@dataclass
class Mishap:
    """`how` is a status, "hang", "drop", "garble", or a function to call before the request."""

    path: str
    how: object
    after_acting: bool
    skip: int


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        url, size = urlsplit(self.path), int(self.headers.get("Content-Length") or 0)
        body = json.loads(self.rfile.read(size)) if size else None
        query, key = dict(parse_qsl(url.query)), self.headers.get("Authorization")
        exchange = Exchange(self.command, url.path, query, body, key)
        if (content := self.server.answer(exchange)) is not None:
            self.send_response(exchange.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.send_header("Location", f"{self.server.url}/elsewhere")
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/api/v1"
        self._ids, self._lock = count(1), threading.Lock()
        self.reset()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reset(self):
        self.studies, self.submissions, self.bonuses = {}, {}, {}
        self.exchanges, self._mishaps = [], []
        self.paid = Counter()  # cents, by participant
        self.hanging, self.release = threading.Event(), threading.Event()
        self.screen_outs, self.with_links, self.largest_page = True, True, 100
        self.cents_in_a_unit, self.rows_lost = 100, 0

    def fail(self, path, how, after_acting=False, skip=0):
        """Once, for the next request to a path that ends so, after `skip` such requests."""
        self._mishaps.append(Mishap(path, how, after_acting, skip))

    def calls(self, path):
        return [each for each in self.exchanges if each.path.endswith(path)]

    def new_id(self):
        return f"66{next(self._ids):022x}"

    def submit(self, study, participant, status="AWAITING REVIEW", code=None):
        self.studies[study]["status"] = "ACTIVE"
        row = {"id": self.new_id(), "participant_id": participant, "status": status}
        now = f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
        row |= {"study_code": code, "started_at": now, "has_siblings": False}
        self.submissions[study].append(row)
        return row

    def answer(self, exchange):
        self.exchanges.append(exchange)
        mishap = self._mishap_for(exchange)
        if mishap and callable(mishap.how):
            mishap = mishap.how() and None
        if not mishap or mishap.after_acting:
            with self._lock:
                exchange.status, exchange.reply = self._act(exchange)
        if not mishap:
            return json.dumps(exchange.reply).encode()
        exchange.spoilt, exchange.status = True, 200
        if mishap.how == "hang":
            release = self.release
            self.hanging.set()
            release.wait(60)
        if mishap.how in ("hang", "drop"):
            return None
        # At its worst, a failing service repeats what it was sent.
        said = f"Failed for {exchange.authorization}"
        if mishap.how == "garble":
            return json.dumps({"id": said, "results": said}).encode()
        exchange.status = mishap.how
        return json.dumps({"error": Refused(mishap.how, said).error}).encode()

    def _mishap_for(self, exchange):
        for mishap in self._mishaps:
            if exchange.path.endswith(mishap.path):
                mishap.skip -= 1
                if mishap.skip < 0:
                    self._mishaps.remove(mishap)
                    return mishap
        return None

    def _act(self, exchange):
        routes = {
            "POST /study-cost-calculator/": self._cost,
            "POST /studies/": self._create,
            r"GET /studies/(\w+)/": self._study,
            "GET /submissions/": self._list,
            "POST /submissions/bulk-approve/": self._approve,
            "POST /submissions/bonus-payments/": self._set_up,
            r"POST /bulk-bonus-payments/(\w+)/pay/": self._pay,
        }
        try:
            if exchange.authorization != f"Token {TOKEN}":
                raise Refused(401, f"Invalid token: {exchange.authorization}")
            line = f"{exchange.method} {exchange.path.removeprefix('/api/v1')}"
            for pattern, route in routes.items():
                if found := re.fullmatch(pattern, line):
                    return route(*found.groups(), **exchange.query, **exchange.body or {})
            raise Refused(404, "Not found.")
        except Refused as refusal:
            # The description wraps some errors and not others.
            wrapped = re.search(r"bonus|/studies/\w", exchange.path)
            return refusal.status, {"error": refusal.error} if wrapped else refusal.error

    def _cost(self, reward, total_available_places):
        return 200, {"total_cost": round(reward * total_available_places * (1 + FEE * (1 + VAT)))}

    def _create(self, **study):
        codes = study["completion_codes"]
        if len({each["code"] for each in codes}) < len(codes):
            raise Refused(400, {"completion_codes": ["Codes must be unique."]})
        if study["reward"] * 60 / study["estimated_completion_time"] < 600:
            raise Refused(400, {"reward": ["The reward is below the minimum for an hour."]})
        if "FIXED_SCREEN_OUT_PAYMENT" in json.dumps(codes) and not self.screen_outs:
            raise Refused(400, {"completion_codes": ["This workspace cannot screen out."]})
        study |= {"id": self.new_id(), "status": "UNPUBLISHED"}
        self.studies[study["id"]], self.submissions[study["id"]] = study, []
        return 201, study

    def _study(self, id):
        if id not in self.studies:
            raise Refused(404, "Not found.")
        return 200, self.studies[id]

    def _list(self, study, page=1, page_size=20, ordering=None):
        self._study(study)
        size, page = min(int(page_size), self.largest_page), int(page)
        total = len(self.submissions[study])
        rows = self.submissions[study][: total - self.rows_lost]
        if page > 1 and (page - 1) * size >= len(rows):
            raise Refused(404, "Invalid page.")
        following = f"{self.url}/elsewhere?page={page + 1}" if page * size < len(rows) else None
        links = {"_links": {"next": {"href": following}}, "meta": {"count": total}}
        results = [dict(row) for row in rows[(page - 1) * size : page * size]]
        return 200, {"results": results} | (links if self.with_links else {})

    def _approve(self, submission_ids):
        rows = {row["id"]: row for rows in self.submissions.values() for row in rows}
        for id in submission_ids:
            if rows[id]["status"] == "AWAITING REVIEW":
                rows[id]["status"] = "APPROVED"
        return 200, "The request to bulk approve has been made successfully."

    def _set_up(self, study_id, csv_bonuses):
        lines = [line.split(",") for line in csv_bonuses.splitlines()]
        amounts = {id: int(Decimal(amount) * self.cents_in_a_unit) for id, amount in lines}
        if unknown := amounts.keys() - {r["participant_id"] for r in self.submissions[study_id]}:
            raise Refused(400, [f"{id} did not take part." for id in unknown])
        self.bonuses[id := self.new_id()], amount = amounts, sum(amounts.values())
        sums = {"amount": amount, "fees": round(amount * FEE), "vat": round(amount * FEE * VAT)}
        return 201, {"id": id, "study": study_id, "total_amount": sum(sums.values()), **sums}

    def _pay(self, id):
        self.paid.update(self.bonuses[id])
        return 202, "Successfully received bonus payments request."
