"""No caller uses up what others need, and nothing piles up for ever."""

from collections import Counter

from accounts import sign_up
from crowding import crowd
from harness.client import read_reply, whole_post
from harness.databases import Postgres, Sqlite
from harness.scene import eventually, fault
from spectators import tournament

PASSWORD = "three unrelated words"
DAY_MS = 86_400_000


@fault(Sqlite)
def right_passwords_may_arrive_together_and_wrong_ones_gain_nothing_by_it(scene):
    server = scene.server()
    server.post("/v1/accounts", {"name": "ada", "password": PASSWORD}).ok()
    server.post("/v1/accounts", {"name": "bob", "password": PASSWORD}).ok()

    def statuses(count, password):
        tries = [
            connection
            for name in ("ada", "bob")
            for connection in crowd(
                scene,
                server,
                count,
                whole_post("/v1/tokens", {"name": name, "password": password}),
            )
        ]
        return Counter(read_reply(connection).status for connection in tries)

    assert statuses(60, PASSWORD) == {201: 120}
    assert statuses(60, "a guess") == {401: 20, 429: 100}
    assert statuses(1, PASSWORD) == {429: 2}


@fault(Sqlite, Postgres)
def one_account_gets_only_its_share_of_the_games_between_bots(scene):
    server = scene.server()
    ada, bob = sign_up(server, "ada"), sign_up(server, "bob")
    duel = {"kind": "chess", "seats": {"white": {"bot": 8}, "black": {"bot": 8}}}
    game = server.post("/v1/games", duel, ada).ok()["id"]
    server.get(f"/v1/games/{game}?wait_ms=30000&after_version=0").ok()
    # These stand for 247 more of hers, and take no processor time.
    scene.database.sql("""
        INSERT INTO jobs (subject, sort, due_at, owner)
        SELECT 'idle' || value, sort, 9000000000000, owner
        FROM jobs, (SELECT * FROM generate_series(1, 247) AS value) AS numbers WHERE sort = 'bot_game'""")
    path = tournament(server, ada, format="swiss", rounds=1, kind="chess")
    for _ in range(8):
        server.post(f"{path}/join", {"bot": 8}, ada).ok()

    def games(state):
        return sum(bool(pairing["game"]) for pairing in state["pairings"])

    assert games(server.post(f"{path}/start", {}, ada).ok()) == 2
    assert "250" in server.post("/v1/games", duel, ada).refused(409, "limit_reached")
    server.post("/v1/games", duel, bob).ok()
    scene.database.sql("DELETE FROM jobs WHERE subject LIKE 'idle%'")
    eventually("the other games", lambda: games(server.get(path).ok()) == 4)


@fault(Sqlite)
def every_challenge_that_is_taken_is_listed(scene):
    server = scene.server()
    ada = sign_up(server, "ada")
    *rivals, last = (sign_up(server, f"rival{number}") for number in range(6))

    def listed(query="", token=None):
        return server.get(f"/v1/challenges{query}", token).ok()

    def challenge(token, **terms):
        return server.post("/v1/challenges", {"kind": "tic_tac_toe", **terms}, token)

    sent = [challenge(rivals[number % 5], to="ada").ok()["id"] for number in range(500)]
    assert "ada has 500" in challenge(last, to="ada").refused(409, "limit_reached")
    assert {one["id"] for one in listed(token=ada)["challenges"]} == set(sent)

    # Anyone may take these, once they are no longer to her.
    scene.database.sql("UPDATE challenges SET to_account = NULL, is_public = 1")
    newest = challenge(last).ok()["id"]
    page = listed()
    rest = listed(f"?cursor={page['next_cursor']}")
    assert len(page["challenges"]) == 500 and rest["next_cursor"] is None
    assert [one["id"] for one in rest["challenges"]] == [newest]


@fault(Sqlite, Postgres)
def settled_challenges_and_idempotency_keys_are_deleted_in_time(scene):
    server = scene.server()
    ada, _ = sign_up(server, "ada"), sign_up(server, "bob")
    terms = {"kind": "chess", "to": "bob"}

    def challenge(key, is_cancelled):
        path = f"/v1/challenges/{server.post('/v1/challenges', terms, ada, key).ok()['id']}"
        if is_cancelled:
            server.post(f"{path}/cancel", {}, ada).ok()
        return path

    old, still_open = challenge("old", True), challenge("open", False)
    game = server.create()
    server.play(game, "f3 e5 g4 Qh4")
    rematch = f"/v1/games/{game['id']}/rematch"
    follows = server.post(rematch, {}, game["tokens"]["white"]).ok()["id"]
    for table in ("challenges", "receipts"):
        scene.database.sql(f"UPDATE {table} SET written_at = written_at - {9 * DAY_MS}")
    recent = challenge("recent", True)
    server.kill()
    server.start()
    eventually("the old one to go", lambda: server.get(old).status == 404)
    assert server.get(still_open).ok()["status"] == "open"
    assert challenge("recent", False) == recent
    assert server.get(rematch).ok()["id"] == follows
    assert scene.database.sql("SELECT count(*) FROM receipts") == "2"
