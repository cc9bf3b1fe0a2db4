"""Keeps other web sites from reading the store through the user's browser."""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Request, abort


def refuse_strangers(request: Request, bound_host: str) -> None:
    """Plain clients send neither Origin nor Sec-Fetch-Site, so only their Host is checked."""
    host = request.headers.get("Host", "")
    if not _is_ours(_name_in(host), bound_host.lower()):
        abort(
            403, "This server does not answer to that Host. Use the address that it printed when it started."
        )
    from_elsewhere = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    follows_a_link = request.path == "/" and request.headers.get("Sec-Fetch-Dest") == "document"
    origin = request.headers.get("Origin")
    if (from_elsewhere and not follows_a_link) or origin not in (None, f"{request.scheme}://{host}"):
        abort(403, "Requests from other sites are refused.")


def is_loopback(host: str) -> bool:
    return host == "localhost" or (_is_address(host) and ip_address(host).is_loopback)


def _is_ours(name: str, bound_host: str) -> bool:
    """A stranger's name may resolve to this machine (DNS rebinding). A bare address cannot be made to."""
    if name == bound_host or is_loopback(name):
        return True
    return not is_loopback(bound_host) and (_is_address(name) or name == socket.gethostname().lower())


def _name_in(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
