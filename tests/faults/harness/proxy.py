"""A network between the server and Postgres that can lose connections without a word."""

import socket
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass


@dataclass
class Link:
    ends: tuple
    listens: bool = False
    silent: bool = False


class Listener:
    """Gives each connection to `serve` in a thread of its own, so that one that fails ends no other."""

    def __init__(self):
        self.socket = socket.create_server(("127.0.0.1", 0))
        self.port = self.socket.getsockname()[1]

    def __enter__(self):
        in_thread(self.accept)
        return self

    def __exit__(self, *_):
        hang_up(self.socket)

    def accept(self):
        with self.socket, suppress(OSError):
            while True:
                in_thread(self.serve, self.socket.accept()[0])


class Resetter(Listener):
    """Resets every connection, as a Postgres that is going down does."""

    def serve(self, near):
        no_lingering = struct.pack("ii", 1, 0)
        with near:
            near.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_lingering)


class Proxy(Listener):
    def __init__(self, database):
        super().__init__()
        self.database = database
        self.links = []
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres?sslmode=disable"

    def __exit__(self, *_):
        hang_up(self.socket, *(end for link in self.links for end in link.ends))

    def silence(self, chosen=lambda link: True):
        """The chosen connections stay open and carry nothing more. New ones work."""
        links = list(filter(chosen, self.links))
        assert links, "there is no such connection"
        for link in links:
            link.silent = True

    def serve(self, near):
        address = ("127.0.0.1", self.database.port)
        with near, suppress(OSError), socket.create_connection(address) as far:
            link = Link((near, far))
            for end in link.ends:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.links.append(link)
            answers = in_thread(carry, link, far, near)
            carry(link, near, far)
            # A closed socket's number goes to the next connection, so no thread may still use it.
            answers.join()


def in_thread(call, *arguments):
    thread = threading.Thread(target=call, args=arguments, daemon=True)
    thread.start()
    return thread


def carry(link, source, target):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            if not link.silent:
                link.listens |= b"LISTEN" in data
                target.sendall(data)
    if not link.silent:
        hang_up(source, target)


def hang_up(*sockets):
    """Wakes the threads that wait on them, and leaves the closing to those."""
    for one in sockets:
        with suppress(OSError):
            one.shutdown(socket.SHUT_RDWR)
