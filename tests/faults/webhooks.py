"""Webhooks through crashes and a receiver that fails. The package standardwebhooks checks every signature."""

import json
import random
import ssl
import threading
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.databases import Postgres, Sqlite
from harness.scene import eventually, fault
from tls import certificate

LOOPBACK = {"PLYBOARD_WEBHOOK_NETWORKS": "127.0.0.1"}
FAILING_SHARE = 0.2


class Receiver(ThreadingHTTPServer):
    """One path for each account. It keeps only the events that it has answered with 204."""

    def __init__(self, failing_share=0):
        super().__init__(("127.0.0.1", 0), Handler)
        self.failing_share = failing_share
        self.chance = random.Random(28)
        self.verifiers = {}
        self.ids = defaultdict(set)
        self.accepted = set()
        self.attempts = self.failures = 0
        self.wrong = []
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, *_):
        """A server that is killed hangs up."""

    def subscribe(self, server, account, base):
        # Imported here, so that the other checks run without the package.
        from standardwebhooks import Webhook

        path = f"/{account['name']}"
        made = server.post("/v1/webhooks", {"url": base + path}, account["token"]).ok()
        self.verifiers[path] = Webhook(made["secret"])
        return f"/v1/webhooks/{made['id']}"

    def take(self, path, headers, body):
        """Gives the status to answer with, or None to hang up."""
        with self.lock:
            try:
                event = self.verifiers[path].verify(body, headers)
            except Exception as error:  # noqa: BLE001
                self.wrong.append((error, headers, body))
                return 400
            key = summary(path[1:], event["type"], event["game"] or event["challenge"])
            self.ids[key].add(headers["webhook-id"])
            self.attempts += 1
            if self.chance.random() < self.failing_share:
                self.failures += 1
                return self.chance.choice((None, 400, 429, 500, 503))
            self.accepted.add(key)
            return 204

    def has(self, events):
        assert not self.wrong, self.wrong[0]
        return events <= self.accepted


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) == length and (
            status := self.server.take(self.path, dict(self.headers), body)
        ):
            self.send_response(status)
            self.end_headers()

    def log_message(self, *_):
        pass


def summary(account, kind, subject):
    return account, kind, subject["id"], subject["status"], subject.get("ply")


def play_for_ever(server, x, o, chance):
    """Plays game after game. After each request, it yields the events that this should cause."""
    seats = {"x": x, "o": o}

    def for_both(kind, subject):
        return {summary(account["name"], kind, subject) for account in (x, o)}

    while True:
        terms = {"kind": "tic_tac_toe", "to": o["name"], "side": "x"}
        challenge = server.post("/v1/challenges", terms, x["token"]).ok()
        yield for_both("challenge", challenge)
        path = f"/v1/challenges/{challenge['id']}/accept"
        game = server.post(path, {}, o["token"]).ok()
        due = for_both("challenge", challenge | {"status": "accepted"})
        due |= for_both("game_started", game)
        while game["turn"]:
            mover = seats[game["turn"]]
            yield due | {summary(mover["name"], "your_turn", game)}
            move = {"move": chance.choice(game["legal_moves"])}
            path = f"/v1/games/{game['id']}/moves"
            game = server.post(path, move, mover["token"]).ok()
        yield for_both("game_finished", game)


@fault(Sqlite, Postgres)
def kill_9_and_a_receiver_that_fails_at_random_miss_no_event(scene):
    server = scene.server(**LOOPBACK)
    receiver = scene.enter_context(Receiver(FAILING_SHARE))
    accounts = [
        server.post("/v1/accounts", {"name": f"p{n:02}"}).ok() for n in range(8)
    ]
    for account in accounts:
        receiver.subscribe(server, account, f"http://127.0.0.1:{receiver.server_port}")
    chance, kills, expected = random.Random(9), 10 if scene.full else 3, set()
    pairs = zip(accounts[::2], accounts[1::2])
    tables = [play_for_ever(server, x, o, chance) for x, o in pairs]
    undelivered = 0
    for _ in range(kills):
        for table in tables * 4:
            expected |= next(table)
        # The kill comes while this server is delivering, and the last moves come just before it.
        begun = receiver.attempts
        expected |= next(tables[0])
        eventually("a delivery", lambda begun=begun: receiver.attempts > begun)
        for table in tables * 2:
            expected |= next(table)
        server.kill()
        undelivered += len(expected - receiver.accepted)
        server.start()
    while missing := expected - receiver.accepted:
        eventually(
            f"one of {missing}",
            lambda missing=missing: any(receiver.has({event}) for event in missing),
        )

    assert receiver.has(expected) and receiver.ids.keys() == expected
    assert all(len(ids) == 1 for ids in receiver.ids.values()), "an id changed"
    assert len(set.union(*receiver.ids.values())) == len(expected), "an id was shared"
    assert undelivered and receiver.failures, "the faults met no delivery"
    return (
        f"{kills} kills, {len(expected)} events in {receiver.attempts} verified attempts, "
        f"of which {receiver.failures} failed"
    )


@fault(Sqlite)
def https_needs_a_certificate_that_the_system_trusts_for_that_host(scene):
    authority = certificate(scene.folder, "authority")
    own = certificate(
        scene.folder,
        "receiver",
        *("-CA", authority, "-CAkey", authority.with_suffix(".key")),
        *("-addext", "subjectAltName=DNS:localhost"),
        *("-addext", "basicConstraints=critical,CA:FALSE"),
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(own, own.with_suffix(".key"))
    receiver = Receiver()
    receiver.socket = context.wrap_socket(receiver.socket, server_side=True)
    scene.enter_context(receiver)
    server = scene.server(SSL_CERT_FILE=str(authority), **LOOPBACK)
    ada, bob = (server.post("/v1/accounts", {"name": n}).ok() for n in ("Ada", "Bob"))
    receiver.subscribe(server, ada, f"https://localhost:{receiver.server_port}")
    path = receiver.subscribe(server, bob, f"https://127.0.0.1:{receiver.server_port}")

    events = next(play_for_ever(server, ada, bob, random.Random(1)))
    for_ada = {event for event in events if event[0] == "Ada"}
    eventually("Ada's delivery", lambda: receiver.has(for_ada))
    refused = eventually(
        "Bob's attempt", lambda: server.get(path, bob["token"]).ok()["last_delivery"]
    )
    assert "certificate" in refused["error"], json.dumps(refused)
    assert receiver.accepted == for_ada
