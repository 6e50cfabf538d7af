#!/usr/bin/env python3
"""Plays random moves against the server's bot. Usage: bot.py [URL [KIND]]"""

import json
import random
import sys
from typing import Any
from urllib.request import Request, urlopen

server = sys.argv[1].rstrip("/") if len(sys.argv) > 1 else "http://127.0.0.1:8080"
kind = sys.argv[2] if len(sys.argv) > 2 else "ultimate"
me, opponent = ("white", "black") if kind == "chess" else ("x", "o")


def call(path: str, body: object = None, token: str = "") -> Any:
    data = None if body is None else json.dumps(body).encode()
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    with urlopen(
        Request(f"{server}/v1/games{path}", data, headers), timeout=40
    ) as reply:
        return json.load(reply)


game = call("", {"kind": kind, "seats": {me: {"name": "Random"}, opponent: {"bot": 2}}})
path, token = f"/{game['id']}", game["tokens"][me]
while game["status"] != "finished":
    if game["turn"] == me:
        move = random.choice(game["legal_moves"])
        query = f"wait_ms=30000&expected_version={game['version']}"
        game = call(f"{path}/moves?{query}", {"move": move}, token)
    else:
        game = call(f"{path}?wait_ms=30000&after_version={game['version']}")
print(*game["board"], json.dumps(game["outcome"]), sep="\n")
