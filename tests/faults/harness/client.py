"""HTTP to one server, well-behaved or not."""

import http.client
import json
import socket
from contextlib import closing
from dataclasses import dataclass

PATIENCE_S = 45
NO_ANSWER = (OSError, http.client.HTTPException)


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @classmethod
    def of(cls, response):
        with response:
            return cls(response.status, response.headers, response.read())

    def __repr__(self):
        return f"{self.status} {self.body[:400]!r}"

    def ok(self):
        assert self.status in (200, 201, 202), self
        return json.loads(self.body)

    def refused(self, status, code):
        """Asserts a problem document, and gives its detail."""
        assert self.status == status, self
        assert self.headers["Content-Type"] == "application/problem+json", self
        problem = json.loads(self.body)
        assert problem["code"] == code and problem["detail"], self
        return problem["detail"]

    def unavailable(self):
        detail = self.refused(503, "unavailable")
        assert int(self.headers["Retry-After"]) > 0, self
        return detail


def head(method, path, **headers):
    lines = [f"{method} {path} HTTP/1.1", "Host: localhost"]
    lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode()


def whole_post(path, body, **headers):
    text = json.dumps(body).encode()
    return head("POST", path, Content_Length=len(text), **headers) + text


def begin_reply(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response


def read_reply(connection):
    return Reply.of(begin_reply(connection))


def events(response):
    """The events of a stream, until the server ends it. A broken stream raises."""
    assert response.status == 200, response.status
    pending = b""
    while chunk := response.read1():
        *lines, pending = (pending + chunk).split(b"\n")
        yield from (json.loads(line[5:]) for line in lines if line.startswith(b"data:"))


class Client:
    # None while the server is down, so that nothing is sent to a port that is no longer its own.
    port = None

    def connect(self, receive_buffer=None, segment_bytes=None):
        if (port := self.port) is None:
            raise ConnectionRefusedError("the server is down")
        connection = socket.socket()
        connection.settimeout(PATIENCE_S)
        if receive_buffer:
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
        if segment_bytes:
            # With loopback's large segments, the kernel takes megabytes off the server's hands.
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, segment_bytes)
        try:
            connection.connect(("127.0.0.1", port))
        except OSError:
            connection.close()
            raise
        return connection

    def open(self, method, path, body=None, token=None, key=None):
        """Sends a request, and gives the answer with its body unread."""
        if not isinstance(body, bytes):
            body = b"" if body is None else json.dumps(body).encode()
        headers = {"Content_Length": len(body)}
        if token:
            headers["Authorization"] = f"Bearer {token}"
        if key:
            headers["Idempotency_Key"] = key
        with closing(self.connect()) as connection:
            connection.sendall(head(method, path, **headers) + body)
            return begin_reply(connection)

    def get(self, path, token=None):
        return Reply.of(self.open("GET", path, token=token))

    def post(self, path, body=None, token=None, key=None):
        return Reply.of(self.open("POST", path, body, token, key))

    def create(self, kind="chess", **fields):
        return self.post("/v1/games", {"kind": kind, **fields}).ok()

    def play(self, created, moves):
        """Plays each move for the side to move, and gives the game."""
        path = f"/v1/games/{created['id']}"
        game = self.get(path).ok()
        for move in moves.split():
            game = self.post(
                f"{path}/moves", {"move": move}, created["tokens"][game["turn"]]
            ).ok()
        return game

    def move(self, created, side, move):
        path = f"/v1/games/{created['id']}/moves"
        return self.post(path, {"move": move}, created["tokens"][side])

    def watch(self, game):
        return events(self.open("GET", f"/v1/games/{game['id']}/events"))

    def gauge(self, name):
        lines = self.get("/metrics").body.decode().splitlines()
        [value] = (
            line.split()[1] for line in lines if line.startswith(f"plyboard_{name} ")
        )
        return int(value)
