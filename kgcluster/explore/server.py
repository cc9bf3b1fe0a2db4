"""Serving a store until the process is told to stop."""

import logging
import signal
import socket
import sys
from contextlib import closing
from pathlib import Path

from waitress.server import create_server

from kgcluster.console import log
from kgcluster.errors import InputError
from kgcluster.explore.app import MOST_REQUEST_BYTES, create_app
from kgcluster.explore.origins import is_loopback
from kgcluster.explore.snapshots import Snapshots
from kgcluster.explore.workers import Limits
from kgcluster.kg.run_reader import read_run

_THREADS = 12


def serve_store(store_path: Path, host: str, port: int, limits: Limits | None = None) -> None:
    """Port 0 takes any free port. The address goes to the log once the server is listening."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that the snapshot is deleted
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with _listen(host, port) as listener, closing(Snapshots(store_path, limits or Limits())) as snapshots:
        with snapshots.latest() as snapshot:
            read_run(snapshot.workspace.store, members=False)
        server = create_server(
            create_app(snapshots, host),
            sockets=[listener],
            threads=_THREADS,
            channel_request_lookahead=1,  # lets it notice that a client has left
            max_request_body_size=MOST_REQUEST_BYTES,
            outbuf_overflow=sys.maxsize,  # else large answers pass through temporary files
        )
        if not is_loopback(host):
            log.warning("Anyone who can reach %s can read the whole store: there is no login.", host)
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        log.info("Explorer: %s/\nSPARQL:   %s/sparql\nCtrl-C stops the server.", address, address)
        server.run()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another with --port or --host."
        ) from error
