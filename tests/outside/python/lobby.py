"""Challenges, ratings, rematches, news and webhooks."""

from http.server import BaseHTTPRequestHandler, HTTPServer

from calls import WAIT_MS, anyone, eventually, sign_up
from plyboard_client.api.accounts import get_me, get_rating_history, list_leaders
from plyboard_client.api.archive import get_stats
from plyboard_client.api.lobby import (
    accept_challenge,
    ask_for_rematch,
    cancel_challenge,
    create_challenge,
    decline_challenge,
    get_challenge,
    get_rematch,
    list_challenges,
    poll_news,
)
from plyboard_client.api.playing import play_move, resign
from plyboard_client.api.webhooks import (
    create_webhook,
    delete_webhook,
    get_webhook,
    list_webhooks,
    update_webhook,
)
from plyboard_client.models import (
    CallOffRequest,
    ChallengeRequest,
    ClockRequest,
    MoveRequest,
    News,
    WebhookChangeRequest,
    WebhookRequest,
)
from standardwebhooks import Webhook


def test_a_challenge_leads_to_a_rated_game_and_a_rematch():
    ada, bob = sign_up("Ada"), sign_up("Bob")
    cursor = bob(poll_news).next_cursor
    clock = ClockRequest(per_move_ms=60_000)
    terms = ChallengeRequest("chess", to="Bob", side="white", rated=True, clock=clock)
    challenge = ada(create_challenge, body=terms)
    (news,) = bob(poll_news, cursor=cursor, wait_ms=WAIT_MS).events
    assert (news.type_, news.challenge) == ("challenge", challenge)
    id = bob(accept_challenge, challenge.id).id
    assert ada(get_challenge, challenge.id).status == "accepted"

    # A game is rated only once both sides have moved.
    ada(play_move, id, body=MoveRequest(move="e4"))
    bob(play_move, id, body=MoveRequest(move="e5"))
    assert ada(resign, id).outcome.winner == "black"
    (change,) = eventually(lambda: anyone(get_rating_history, "Bob", "chess").history)
    assert (change.game, round(change.change)) == (id, 162)
    assert round(bob(get_me).ratings["chess"].rating) == 1662
    assert anyone(list_leaders, "chess").accounts[0].name == "Bob"
    assert anyone(get_stats, account="Bob").games == 1

    offered = ada(ask_for_rematch, id).rematch
    assert (offered.of, offered.status) == (id, "offered")
    assert bob(get_rematch, id).rematch == offered


def test_challenges_are_cancelled_and_declined():
    cy, di = sign_up("Cy"), sign_up("Di")
    seek = cy(create_challenge, body=ChallengeRequest("ultimate"))
    assert di(list_challenges).challenges == [seek]
    assert cy(cancel_challenge, seek.id).status == "cancelled"
    direct = cy(create_challenge, body=ChallengeRequest("ultimate", to="Di"))
    declined = di(decline_challenge, direct.id, body=CallOffRequest("Later"))
    assert (declined.status, declined.reason) == ("declined", "Later")


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.delivery = body, dict(self.headers)
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_):
        pass


def test_a_webhook_delivers_typed_news():
    hooked, rival = sign_up("Hooked"), sign_up("Rival")
    with HTTPServer(("127.0.0.1", 0), Receiver) as receiver:
        url = f"http://127.0.0.1:{receiver.server_port}/"
        made = hooked(create_webhook, body=WebhookRequest(url, ["challenge"]))
        terms = ChallengeRequest("chess", to="Hooked")
        challenge = rival(create_challenge, body=terms)
        receiver.timeout = WAIT_MS / 1000
        receiver.handle_request()
    news = News.from_dict(Webhook(made.secret).verify(*receiver.delivery))
    assert news.challenge == challenge

    off = WebhookChangeRequest(enabled=False)
    assert not hooked(update_webhook, made.id, body=off).enabled
    assert hooked(get_webhook, made.id).types == ["challenge"]
    assert [each.url for each in hooked(list_webhooks).webhooks] == [url]
    hooked(delete_webhook, made.id)
    assert hooked(list_webhooks).webhooks == []
