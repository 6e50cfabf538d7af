#!/usr/bin/env python3
"""Accepts every challenge and moves at random. Usage: account_bot.py URL TOKEN"""

import json
import random
import sys
from http.client import HTTPResponse
from urllib.error import HTTPError
from urllib.request import Request, urlopen

server, token = sys.argv[1].rstrip("/"), sys.argv[2]


def call(path: str, body: object = None) -> HTTPResponse:
    data = None if body is None else json.dumps(body).encode()
    request = Request(f"{server}/v1{path}", data, {"Authorization": f"Bearer {token}"})
    response: HTTPResponse = urlopen(request, timeout=40)
    return response


me = json.load(call("/me"))["name"]
for line in call("/me/events"):
    if not line.startswith(b"data:"):
        continue
    news = json.loads(line[5:])
    game, challenge = news["game"], news["challenge"]
    try:
        if challenge and challenge["status"] == "open" and challenge["to"] == me:
            call(f"/challenges/{challenge['id']}/accept", {})
        elif news["type"] == "your_turn":
            path = f"/games/{game['id']}/moves?expected_version={game['version']}"
            call(path, {"move": random.choice(game["legal_moves"])})
    except HTTPError as refusal:  # The other side was quicker, or it was only an offer.
        print(json.load(refusal)["detail"])
