"""A program that signs its user in with authlib, as a desktop client would. tests/browser/oauth.test.js is the user.

    oauth_client.py SERVER_URL

It prints the address to open. When the user has come back, it prints what happened as a line of JSON.
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

from authlib.common.security import generate_token
from authlib.integrations.base_client import OAuthError
from authlib.integrations.requests_client import OAuth2Session
from authlib.oauth2.rfc6749.errors import OAuth2Error

server = sys.argv[1]
visits = []


class Callback(BaseHTTPRequestHandler):
    def do_GET(self):
        visits.append(self.path)
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b'<link rel="icon" href="data:,"><h1>Back at the client</h1>')

    def log_message(self, *_):
        pass


def use(session):
    game = session.post(f"{server}/v1/games", json={"kind": "chess"})
    return {
        "name": session.get(f"{server}/v1/me").json()["name"],
        "game": game.status_code,
        "tokens": session.get(f"{server}/v1/tokens").json()["code"],
        "token": session.token["access_token"],
    }


def main():
    listener = HTTPServer(("127.0.0.1", 0), Callback)
    origin = f"http://127.0.0.1:{listener.server_port}"
    session = OAuth2Session(
        "Chat bridge",
        redirect_uri=f"{origin}/done",
        scope="board:play",
        code_challenge_method="S256",
    )
    session.trust_env = False
    # The document is all that the client knows of the server.
    document = session.get(f"{server}/openapi.json", withhold_token=True).json()
    flow = document["components"]["securitySchemes"]["oauth"]["flows"][
        "authorizationCode"
    ]
    verifier = generate_token(48)
    address, state = session.create_authorization_url(
        server + flow["authorizationUrl"], code_verifier=verifier
    )
    print(address, flush=True)
    while not visits:
        listener.handle_request()
    try:
        session.fetch_token(
            server + flow["tokenUrl"],
            authorization_response=origin + visits[0],
            state=state,
            code_verifier=verifier,
        )
    except (OAuthError, OAuth2Error):
        print(json.dumps({"came_back_to": visits[0], "state": state}), flush=True)
    else:
        print(json.dumps(use(session)), flush=True)


main()
