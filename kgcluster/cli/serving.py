"""kgcluster serve"""

from kgcluster.cli.options import StorePath


def serve(store: StorePath, port: int = 7878, host: str = "127.0.0.1") -> None:
    """Serve the explorer at /, and a SPARQL endpoint at /sparql."""
    from kgcluster.explore.server import serve_store

    serve_store(store, host, port)
