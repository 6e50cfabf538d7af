"""A network between the server and Postgres that can lose connections without a word."""

import socket
import threading
from contextlib import suppress
from dataclasses import dataclass


@dataclass
class Link:
    ends: tuple
    listens: bool = False
    silent: bool = False


class Proxy:
    def __init__(self, database):
        self.database = database
        self.links = []
        self.listener = socket.create_server(("127.0.0.1", 0))
        port = self.listener.getsockname()[1]
        self.url = f"postgres://postgres@127.0.0.1:{port}/postgres?sslmode=disable"

    def __enter__(self):
        threading.Thread(target=self.accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        close(self.listener, *(end for link in self.links for end in link.ends))

    def silence(self, chosen=lambda link: True):
        """The chosen connections stay open and carry nothing more. New ones work."""
        links = list(filter(chosen, self.links))
        assert links, "there is no such connection"
        for link in links:
            link.silent = True

    def accept(self):
        with suppress(OSError):
            while True:
                self.join(self.listener.accept()[0])

    def join(self, near):
        try:
            far = socket.create_connection(("127.0.0.1", self.database.port))
        except OSError:
            near.close()
            return
        link = Link((near, far))
        self.links.append(link)
        for ends in ((near, far), (far, near)):
            ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=carry, args=(link, *ends), daemon=True).start()


def carry(link, source, target):
    with suppress(OSError):
        while (data := source.recv(1 << 16)) and not link.silent:
            link.listens |= b"LISTEN" in data
            target.sendall(data)
    if not link.silent:
        close(source, target)


def close(*sockets):
    for one in sockets:
        with suppress(OSError):
            one.shutdown(socket.SHUT_RDWR)
        one.close()
