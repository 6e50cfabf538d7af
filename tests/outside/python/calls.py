"""Callers of the generated functions, and a record of the operations that succeeded."""

import io
import sys
import time

from plyboard_client import AuthenticatedClient, Client
from plyboard_client.api.accounts import create_account
from plyboard_client.api.playing import create_game
from plyboard_client.models import AccountRequest, CreateRequest
from plyboard_client.types import File

URL, ADMIN_KEY = sys.argv[1:3]
WAIT_MS = 45_000

succeeded = set()


class Caller:
    """`caller(get_game, id)` gives the typed answer, and fails unless the status is 2xx."""

    def __init__(self, token=None):
        settings = {"raise_on_unexpected_status": True}
        if token:
            self.client = AuthenticatedClient(URL, token, **settings)
        else:
            self.client = Client(URL, **settings)

    def __call__(self, operation, *path, **parameters):
        answer = operation.sync_detailed(*path, client=self.client, **parameters)
        assert answer.status_code < 300, answer
        succeeded.add(operation.__name__.rpartition(".")[2])
        return answer.parsed

    def refusal(self, operation, *path, **parameters):
        """Gives the typed problem."""
        answer = operation.sync_detailed(*path, client=self.client, **parameters)
        assert answer.status_code == answer.parsed.status >= 400, answer
        return answer.parsed


anyone, admin = Caller(), Caller(ADMIN_KEY)


def sign_up(name, **fields):
    account = anyone(create_account, body=AccountRequest(name=name, **fields))
    return Caller(account.token)


def new_game(kind, **fields):
    """Gives the game, and a caller for each seat that is taken."""
    game = anyone(create_game, body=CreateRequest(kind=kind, **fields))
    return game, {side: Caller(token) for side, token in game.tokens.to_dict().items()}


def eventually(probe):
    deadline = time.monotonic() + WAIT_MS / 1000
    while not (found := probe()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found


def upload(text):
    return File(io.BytesIO(text.encode()))
