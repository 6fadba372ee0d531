import socket
import threading
from contextlib import suppress

import pytest


@pytest.fixture
def relay():
    """Forwards a port of its own to a server on this machine, and can cut every connection."""

    class Relay:
        def __init__(self, host, port):
            self.target, self.is_cut, self.ends = (host, port), False, []
            self.listener = socket.create_server(("127.0.0.1", 0))
            self.port = self.listener.getsockname()[1]
            threading.Thread(target=self.accept, daemon=True).start()

        def accept(self):
            with suppress(OSError):
                while near := self.listener.accept()[0]:
                    if self.is_cut:
                        near.close()
                        continue
                    far = socket.create_connection(self.target)
                    self.ends += [near, far]
                    for pair in ((near, far), (far, near)):
                        threading.Thread(target=self.pump, args=pair, daemon=True).start()

        def pump(self, source, sink):
            with suppress(OSError):
                while data := source.recv(65536):
                    sink.sendall(data)

        def cut(self):
            self.is_cut = True
            while self.ends:
                with suppress(OSError), self.ends.pop() as end:
                    end.shutdown(socket.SHUT_RDWR)

    return Relay
