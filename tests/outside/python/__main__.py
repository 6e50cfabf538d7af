"""Calls every operation through the client that openapi-python-client generates.

    python tests/outside/python URL ADMIN_KEY

`.ci/run client` generates the package `plyboard_client`, and starts a fresh server that may send
webhooks to 127.0.0.1.
"""

import sys

import accounts
import archive
import games
import httpx
import lobby
import tournaments
from calls import URL, succeeded

# A generated function reads the whole answer, and these streams never end.
ENDLESS = {"follow_me", "follow_server", "follow_tournament"}

for topic in (games, archive, accounts, lobby, tournaments):
    for name, check in vars(topic).items():
        if name.startswith("test_"):
            check()

paths = httpx.get(f"{URL}/openapi.json").json()["paths"]
operations = {each["operationId"] for path in paths.values() for each in path.values()}
if missed := operations - ENDLESS - succeeded:
    sys.exit(f"The Python client never called: {', '.join(sorted(missed))}")
print(f"The Python client called {len(succeeded)} of the {len(operations)} operations.")
