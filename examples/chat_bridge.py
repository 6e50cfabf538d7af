#!/usr/bin/env python3
"""Lets people play correspondence chess from a chat. Usage: chat_bridge.py URL

The chat is this program's own input and output. Type lines such as these:

    ada: login
    ada: challenge Bob
    bob: accept GAME
    ada: move GAME e4
    ada: say GAME Good luck!

It needs `pip install standardwebhooks`. It listens on loopback, so start the server with
PLYBOARD_WEBHOOK_NETWORKS=127.0.0.1. A real bridge has a public address, and stores its users.
"""

import base64
import hashlib
import json
import secrets
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import parse_qsl, quote, urlencode, urlsplit
from urllib.request import Request, urlopen

from standardwebhooks import Webhook, WebhookVerificationError

CLIENT_ID = "chat-bridge"
THREE_DAYS_MS = 3 * 24 * 60 * 60 * 1000
EVENT_TYPES = ["challenge", "your_turn", "message", "game_finished"]

server = sys.argv[1].rstrip("/")
logins: dict[str, tuple[str, str]] = {}  # By OAuth's state: the user and the verifier.
tokens: dict[str, str] = {}  # By user.
webhooks: dict[str, tuple[str, Webhook]] = {}  # By path: the user and the verifier.
handled: set[str] = set()  # The ids of deliveries, since one can come twice.


def tell(user: str, text: str, picture: Path | None = None) -> None:
    """A real bridge calls its chat service here."""
    attachment = f" [{picture}]" if picture else ""
    line = "".join(c if c.isprintable() else " " for c in text)
    print(f"@{user} {line}{attachment}\n", end="", flush=True)


def call(user: str, path: str, body: object = None, method: str | None = None) -> bytes:
    data = None if body is None else json.dumps(body).encode()
    headers = {"Authorization": f"Bearer {tokens[user]}"}
    with urlopen(
        Request(server + path, data, headers, method=method), timeout=5
    ) as answer:
        return bytes(answer.read())


def begin_login(user: str) -> None:
    state, verifier = secrets.token_urlsafe(16), secrets.token_urlsafe(48)
    logins[state] = user, verifier
    digest = hashlib.sha256(verifier.encode()).digest()
    query = {
        "response_type": "code",
        "client_id": CLIENT_ID,
        "redirect_uri": f"{own_url}/signed-in",
        "scope": "play webhooks",
        "state": state,
        "code_challenge_method": "S256",
        "code_challenge": base64.urlsafe_b64encode(digest).decode().rstrip("="),
    }
    # Whoever approves this link becomes this user, so a real bridge sends it privately.
    tell(user, f"Sign in at {server}/oauth?{urlencode(query)}")


def finish_login(state: str, code: str) -> None:
    user, verifier = logins.pop(state)
    form = {
        "grant_type": "authorization_code",
        "code": code,
        "code_verifier": verifier,
        "client_id": CLIENT_ID,
        "redirect_uri": f"{own_url}/signed-in",
    }
    with urlopen(f"{server}/api/token", urlencode(form).encode(), timeout=5) as answer:
        token = json.load(answer)["access_token"]
    log_out(user)
    tokens[user] = token
    path = f"/events/{state}"
    made = call(user, "/v1/webhooks", {"url": own_url + path, "types": EVENT_TYPES})
    webhooks[path] = user, Webhook(json.loads(made)["secret"])
    tell(user, f"You are signed in as {json.loads(made)['account']}.")


def log_out(user: str) -> None:
    """Revoking the token ends its webhook too."""
    if user in tokens:
        try:
            call(user, "/api/token", method="DELETE")
        except HTTPError as refusal:
            if refusal.code != 401:  # The user has revoked it already.
                raise
        del tokens[user]


def obey(user: str, words: list[str]) -> None:
    match words:
        case ["login"]:
            begin_login(user)
        case _ if user not in tokens:
            tell(user, "Say login first.")
        case ["logout"]:
            log_out(user)
            tell(user, "You are signed out.")
        case ["challenge", opponent]:
            terms = {"kind": "chess", "side": "white", "to": opponent}
            clock = {"per_move_ms": THREE_DAYS_MS}
            call(user, "/v1/challenges", terms | {"clock": clock})
        case ["accept", game]:
            call(user, f"/v1/challenges/{quote(game, safe='')}/accept", {})
        case ["move", game, move]:
            call(user, f"/v1/games/{quote(game, safe='')}/moves", {"move": move})
        case ["say", game, *text]:
            path = f"/v1/games/{quote(game, safe='')}/messages"
            call(user, path, {"text": " ".join(text)})
        case _:
            tell(user, "I know login, logout, challenge, accept, move and say.")


def picture_of(user: str, game: dict[str, Any]) -> Path | None:
    try:
        png = call(user, f"/v1/games/{game['id']}/board.png?ply={game['ply']}&size=480")
    except HTTPError as refusal:
        if refusal.code == 404:  # The move has been taken back, so no retry can help.
            return None
        raise
    picture = Path(f"{game['id']}-{game['version']}.png")
    picture.write_bytes(png)
    return picture


def relay(user: str, event: dict[str, Any]) -> None:
    game, challenge = event["game"], event["challenge"]
    match event["type"]:
        case "challenge":
            sides = f"{challenge['from']} against {challenge['to'] or 'anyone'}"
            tell(
                user, f"Challenge {challenge['id']}, {sides}, is {challenge['status']}."
            )
        case "your_turn":
            tell(user, f"Game {game['id']} is waiting for you.", picture_of(user, game))
        case "message":
            tell(
                user, f"Your opponent in {game['id']} says: {event['message']['text']}"
            )
        case "game_finished":
            tell(user, f"Game {game['id']} has ended: {game['outcome']['reason']}.")


class Listener(BaseHTTPRequestHandler):
    timeout = 5

    def do_GET(self) -> None:
        """The user's browser comes back here from the consent screen."""
        query = dict(parse_qsl(urlsplit(self.path).query))
        if query.get("state") not in logins or "code" not in query:
            return self.answer(400, "You are not signed in. Say login to try again.")
        finish_login(query["state"], query["code"])
        self.answer(200, "You can go back to the chat.")

    def do_POST(self) -> None:
        """The server delivers an event here. If this fails, it sends the event again."""
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path not in webhooks:
            return self.answer(410, "This webhook is no longer wanted.")
        user, verifier = webhooks[self.path]
        try:
            event = verifier.verify(body, dict(self.headers))
        except WebhookVerificationError:
            return self.answer(401, "The signature is wrong.")
        if self.headers["webhook-id"] not in handled:
            relay(user, event)
            handled.add(self.headers["webhook-id"])
        self.answer(200, "")

    def answer(self, status: int, text: str) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_: Any) -> None:
        """A request's line can hold an OAuth code, so it is not logged."""


listener = HTTPServer(("127.0.0.1", 0), Listener)
own_url = f"http://127.0.0.1:{listener.server_port}"
threading.Thread(target=listener.serve_forever, daemon=True).start()
for typed in sys.stdin:
    speaker, _, command = typed.partition(":")
    try:
        obey(speaker.strip(), command.split())
    except HTTPError as refusal:
        tell(speaker.strip(), json.load(refusal)["detail"])
# This bridge forgets its users when it ends, so it leaves no token or webhook behind.
for speaker in list(tokens):
    log_out(speaker)
