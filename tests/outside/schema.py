"""Runs schemathesis, seeded and bounded, against a server: schema.py URL ADMIN_KEY [EXAMPLES].

Most requests are pointed at a real game, account, challenge or tournament in a fitting state, with
a real token, and the run fails unless every operation succeeded at least once.
"""

import contextlib
import pathlib
import random
import socket
import sys
import tempfile

import requests
import schemathesis
from schemathesis.cli import schemathesis as command

URL, ADMIN_KEY = sys.argv[1:3]
EXAMPLES = sys.argv[3] if len(sys.argv) > 3 else "25"
SEED = 1
# Left out: positive_data_acceptance, because no schema can say which moves are legal, and the
# checks that follow ids and credentials, which `aim` replaces.
CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "negative_data_rejection",
    "unsupported_method",
    "allow_header_conformance",
)
# The usual statuses of a refusal, 412 for an If-Match that is judged first, and 413 for a list that is too long.
SETTINGS = """[checks.negative_data_rejection]
expected-statuses = [400, 401, 403, 404, 405, 409, 412, 413, 422, 429]
"""

SHUFFLE = ["Nf3", "Nf6", "Ng1", "Ng8"] * 2
# A game's creation, and then calls as (seat, route, body).
FRESH = ({"kind": "chess", "clock": {"initial_ms": 600_000, "increment_ms": 0}}, [])
OPEN = ({"kind": "chess", "seats": {"black": {"open": True}}}, [])
REPEATED = ({"kind": "chess", "moves": SHUFFLE}, [])
DRAW_OFFERED = ({"kind": "ultimate"}, [(1, "draw/offer", {})])
MOVED = ({"kind": "tic_tac_toe"}, [(0, "moves", {"move": "b2"})])
TAKEBACK_OFFERED = (
    {"kind": "tic_tac_toe", "options": {"first": "o"}},
    [(1, "moves", {"move": "b2"}), (1, "takeback/offer", {})],
)
RESIGNED = ({"kind": "chess", "moves": ["e4"]}, [(1, "resign", {})])
REVIEWED = (MOVED[0], [*MOVED[1], (1, "resign", {}), (0, "review", {})])
REMATCHED = (RESIGNED[0], [*RESIGNED[1], (1, "rematch", {})])
GREETED = (FRESH[0], [(0, "messages", {"text": "Hello"})])
ANY = (FRESH, OPEN, REPEATED, DRAW_OFFERED, MOVED, TAKEBACK_OFFERED, RESIGNED, REVIEWED)
# Where the first seat's call can succeed. Any other operation suits FRESH.
FITTING = {
    "join_game": OPEN,
    "accept_draw": DRAW_OFFERED,
    "decline_draw": DRAW_OFFERED,
    "claim_draw": REPEATED,
    "offer_takeback": MOVED,
    "accept_takeback": TAKEBACK_OFFERED,
    "decline_takeback": TAKEBACK_OFFERED,
    "start_review": RESIGNED,
    "get_review": REVIEWED,
    "annotate_move": RESIGNED,
    "try_move": RESIGNED,
    "get_variations": RESIGNED,
    "ask_for_rematch": RESIGNED,
    "get_rematch": REMATCHED,
    "list_messages": GREETED,
    "remove_message": GREETED,
}
FOR_IMPORTS = ("correct_game", "get_import", "rename_import", "undo_import")
FOR_ADMIN = ("delete_game", "adjudicate", "list_accounts", "get_admin_log")
FOR_ARBITER = (
    "set_result",
    "request_bye",
    "cancel_bye",
    "correct_entrant",
    "finish_tournament",
)
OF_ACCOUNTS = (
    "/v1/accounts/",
    "/v1/me",
    "/v1/tokens",
    "/v1/authorizations",
    "/v1/challenges",
    "/v1/tournaments",
    "/v1/webhooks",
)
# Their answers never end.
ENDLESS = ("follow_me", "follow_server", "follow_tournament")

chance = random.Random(SEED)
session = requests.Session()
succeeded = set()
receiver = socket.create_server(("127.0.0.1", 0))
RECEIVER_URL = f"http://127.0.0.1:{receiver.getsockname()[1]}/"


def post(path, body, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    response = session.post(URL + path, json=body, headers=headers, timeout=45)
    response.raise_for_status()
    return response.json()


def stage(creation, calls):
    """Gives the new game's id and its first seat's token."""
    game = post("/v1/games", creation)
    tokens = list(game["tokens"].values())
    for seat, route, body in calls:
        post(f"/v1/games/{game['id']}/{route}", body, tokens[seat])
    return game["id"], tokens[0]


def stage_import(name):
    """Gives the id that the operation takes, and the import's token."""
    record = f'[Round "{chance.random()}"] 1. e4 *'
    report = session.post(f"{URL}/v1/import", data=record, timeout=45).json()
    subject = report["imported"][0] if name == "correct_game" else report["import"]
    return subject["id"], report["import"]["token"]


def sign_up():
    return post("/v1/accounts", {"name": f"user{chance.getrandbits(64)}"})


def stage_club_night(token):
    plan = {"name": "Test", "format": "swiss", "rounds": 3, "kind": "chess"}
    id = post("/v1/tournaments", plan | {"over_the_board": True}, token)["id"]
    for name in ("Grace Hoper", "Bo", "Cy", "Di"):
        post(f"/v1/tournaments/{id}/join", {"name": name}, token)
    post(f"/v1/tournaments/{id}/start", {}, token)
    return id


def stage_tournament(name, token):
    if name in FOR_ARBITER:
        return stage_club_night(token)
    plan = {"name": "Test", "format": "round_robin", "cycles": 2, "manual_rounds": True}
    id = post("/v1/tournaments", plan | FRESH[0], token)["id"]
    for body in ({}, {"bot": 3}):
        post(f"/v1/tournaments/{id}/join", body, token)
    if name in ("start_next_round", "get_report_file"):
        game = post(f"/v1/tournaments/{id}/start", {}, token)["pairings"][0]["game"]
        post(f"/v1/games/{game}/adjudicate", {"result": "draw"}, token)
    return id


def stage_account(name, case):
    """Points the case at something of a new account's, and gives that account's token."""
    own = sign_up()
    token, parameters = own["token"], case.path_parameters
    if "{name}" in case.path:
        parameters["name"] = own["name"]
    elif "/tournaments/" in case.path:
        parameters["id"] = stage_tournament(name, token)
        if name == "cancel_bye" and case.query == {"round": 2}:
            # The document cannot say that one of number and name is needed.
            case.query["number"] = 3
    elif "/tokens/" in case.path:
        parameters["id"] = post("/v1/tokens", {}, token)["id"]
    elif "/webhooks/" in case.path:
        parameters["id"] = post("/v1/webhooks", {"url": RECEIVER_URL}, token)["id"]
    elif "/challenges/" in case.path:
        other = sign_up()
        sender, to = (own, other) if name == "cancel_challenge" else (other, own)
        parameters["id"] = post(
            "/v1/challenges", {"kind": "chess", "to": to["name"]}, sender["token"]
        )["id"]
    return token


def shorten(fields, name, longest_allowed):
    """A valid wait is cut short. An invalid one stays as it is."""
    if isinstance(fields, dict):
        value = str(fields.get(name))
        if value.isascii() and value.isdigit() and 10 < int(value) <= longest_allowed:
            fields[name] = type(fields[name])(10)


def point_at_receiver(body):
    """No webhook gets an address that was made up. A URL that is too long stays too long."""
    if isinstance(body, dict) and isinstance(url := body.get("url"), str):
        body["url"] = RECEIVER_URL.ljust(len(url), "a")


def name_of(case):
    return case.operation.definition.raw["operationId"]


@schemathesis.hook("before_call")
def aim(_context, case, _options):
    shorten(case.query, "wait_ms", 60_000)
    shorten(case.body, "time_ms", 5000)
    point_at_receiver(case.body)
    if isinstance(case.body, bytes) and not case.body.strip():
        # These bytes are meant to be malformed, but the server reads a blank body as none.
        case.body += b"?"
    name, token = name_of(case), None
    # Until an operation has succeeded, it gets every chance to.
    roll = chance.random() if name in succeeded else 0
    if name == "follow_game":
        # Only a finished game's stream ends.
        case.path_parameters["id"], _ = stage(*chance.choice((RESIGNED, REVIEWED)))
    elif name in FOR_IMPORTS and roll < 0.9:
        case.path_parameters["id"], token = stage_import(name)
    elif case.path.startswith(OF_ACCOUNTS) and roll < 0.9:
        token = stage_account(name, case)
    elif "{id}" in case.path and roll < 0.9:
        scene = FITTING.get(name, FRESH) if roll < 0.6 else chance.choice(ANY)
        case.path_parameters["id"], token = stage(*scene)
        if name == "remove_message" and roll == 0:
            case.path_parameters["number"] = 1
    elif name == "get_insights" and roll == 0:
        case.query = {"player": "Ada"}
    if roll == 0 or chance.random() < 0.9:
        key = token if token and name not in FOR_ADMIN else ADMIN_KEY
        case.headers["Authorization"] = f"Bearer {key}"


@schemathesis.hook
def after_call(_context, case, response):
    if response.status_code < 300 and case.method.lower() == case.operation.method:
        succeeded.add(name_of(case))


def main():
    options = {
        "seed": SEED,
        "max-examples": EXAMPLES,
        "phases": "examples,coverage,fuzzing",
        "checks": ",".join(CHECKS),
        "workers": 1,
        "request-timeout": 45,
        "max-redirects": 0,
        "suppress-health-check": "all",
        "generation-database": "none",
        "generation-with-security-parameters": "false",
    }
    arguments = ["run", f"{URL}/openapi.json"]
    arguments += [f"--{name}={value}" for name, value in options.items()]
    arguments += [f"--exclude-operation-id={name}" for name in ENDLESS]
    # Schemathesis leaves caches in its working folder.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        pathlib.Path("schemathesis.toml").write_text(SETTINGS)
        try:
            command.main(arguments)
        except SystemExit as verdict:
            if verdict.code:
                raise
    paths = session.get(f"{URL}/openapi.json", timeout=45).json()["paths"]
    operations = {
        operation["operationId"]
        for path in paths.values()
        for operation in path.values()
    } - set(ENDLESS)
    if missed := operations - succeeded:
        sys.exit(f"Never succeeded: {', '.join(sorted(missed))}")
    print(f"Each of the {len(operations)} operations succeeded at least once.")


main()
