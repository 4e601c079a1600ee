/** A small server, with a call path that crosses files, an override, a callback and an untyped call. */
export const RELAY = {
  "relay/server.py": `from relay.router import Router
from relay.sinks import Sink


class Server:
    def __init__(self, sink: Sink):
        self.router = Router(sink)

    def serve(self, socket):
        """Accepts one connection."""
        raw = socket.recv()
        return self.accept(raw)

    def accept(self, raw):
        if not raw:
            raise ValueError("the peer sent nothing at all")
        return self.router.forward(raw)
`,
  "relay/router.py": `from relay.sinks import Sink


def by_priority(parcel):
    return parcel.weigh_parcel()


class Router:
    def __init__(self, sink: Sink):
        self.sink = sink

    def forward(self, parcels):
        """Sends each parcel to its destination."""
        for parcel in sorted(parcels, key=by_priority):
            self.sink.deliver(parcel)
`,
  "relay/sinks.py": `import os


class Sink:
    def deliver(self, parcel):
        raise NotImplementedError


class DiskSink(Sink):
    def deliver(self, parcel):
        write_spool(parcel)


def write_spool(parcel):
    os.write(os.environ["RELAY_SPOOL_FD"], parcel)


def rotate_logs():
    return 1
`,
  "relay/parcel.py": `class Parcel:
    """Something to send."""

    def weigh_parcel(self):
        return 1
${
    Array.from({ length: 20 }, (_, i) => `\n    def stamp${i}(self):\n        return ${i}\n`).join(
      "",
    )
  }`,
  "tests/test_router.py": `from relay.router import Router


def test_forward():
    Router(None).forward([])


def rotate_logs():
    pass
`,
  "README.md": "Set RELAY_SPOOL_FD before you start.\n",
};
