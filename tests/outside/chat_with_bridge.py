"""Two people play a game through examples/chat_bridge.py: chat_with_bridge.py URL."""

import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import requests

URL = sys.argv[1]
BRIDGE = Path(__file__).resolve().parents[2] / "examples/chat_bridge.py"
LONGEST_S = 120

session = requests.Session()
session.trust_env = False
unread = []


def call(method, path, token=None, body=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    response = session.request(method, URL + path, json=body, headers=headers)
    response.raise_for_status()
    return response.json()


def say(line):
    print(line, file=bridge.stdin, flush=True)


def hear(pattern):
    """Gives the match in the first unread line that has one."""
    while True:
        for line in unread:
            if found := re.fullmatch(pattern, line):
                unread.remove(line)
                return found
        line = bridge.stdout.readline()
        assert line, f"the bridge ended before {pattern}"
        print(line, end="")
        unread.append(line.rstrip("\n"))


def sign_in(user, name):
    """Approves the bridge as the consent screen does. Gives the account's own token."""
    token = call("POST", "/v1/accounts", body={"name": name})["token"]
    say(f"{user}: login")
    query = urlsplit(hear(f"@{user} Sign in at (.*)")[1]).query
    back = call("POST", "/v1/authorizations", token, {"query": query})["redirect_to"]
    session.get(back).raise_for_status()
    hear(f"@{user} You are signed in as {name}.")
    return token


def play(folder):
    say("ada: challenge Bob")
    hear("@ada Say login first.")
    tokens = [sign_in("ada", "Ada"), sign_in("bob", "Bob")]
    [webhook] = call("GET", "/v1/webhooks", tokens[0])["webhooks"]
    forged = {
        "webhook-id": "1",
        "webhook-timestamp": "1",
        "webhook-signature": "v1,AA==",
    }
    assert session.post(webhook["url"], "{}", headers=forged).status_code == 401

    say("ada: challenge Bob")
    game = hear(r"@bob Challenge (\w+), Ada against Bob, is open.")[1]
    say(f"bob: accept {game}")
    pictures = set()
    for user, move in zip(["ada", "bob"] * 2, ["f3", "e5", "g4", "Qh4"]):
        picture = hear(rf"@{user} Game {game} is waiting for you. \[(.*)\]")[1]
        pictures.add((folder / picture).read_bytes())
        if move == "g4":
            say(f"ada: move {game} Ke3")
            hear("@ada .*king.*")
            say(f"ada: say {game} Is this wise? ½")
            hear(f"@bob Your opponent in {game} says: Is this wise\\? ½")
        say(f"{user}: move {game} {move}")
    for user in ("ada", "bob"):
        hear(f"@{user} Game {game} has ended: checkmate.")
    assert len(pictures) == 4 and all(png.startswith(b"\x89PNG") for png in pictures)

    bridge.stdin.close()
    assert bridge.wait() == 0
    for token in tokens:
        assert call("GET", "/v1/webhooks", token)["webhooks"] == []


signal.signal(signal.SIGALRM, lambda *_: sys.exit("The bridge did not answer."))
signal.alarm(LONGEST_S)
with tempfile.TemporaryDirectory() as temporary:
    bridge = subprocess.Popen(
        [sys.executable, BRIDGE, URL],
        cwd=temporary,
        env={"PYTHONUTF8": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    try:
        play(Path(temporary))
    finally:
        bridge.kill()
print("A whole game was played through the bridge.")
