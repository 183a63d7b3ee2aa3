"""Who may call the server: no other web page, and beyond this machine only those who have the API key."""

import hmac
import socket
from hashlib import sha256
from ipaddress import ip_address

from starlette.exceptions import HTTPException
from starlette.requests import Request

from docfuse.errors import UserError
from docfuse.server.parameters import Given, listed

KEY_VARIABLE = "DOCFUSE_API_KEY"


def bound_socket(host: str, port: int, key: str | None) -> socket.socket:
    """A socket that has the address, and does not listen yet."""
    try:
        family, kind, protocol, _, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))  # IPv4 first
        if not (key or _is_loopback(str(address[0]))):
            raise UserError(f"--host {host} lets other machines in, so it needs an API key; set {KEY_VARIABLE}")
        found = socket.socket(family, kind, protocol)
        found.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        found.bind(address)
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", "that is no host name")
        raise UserError(f"cannot listen on {host}, port {port}: {reason}; choose another --host or --port") from None
    return found


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def check_host(request: Request, key: str | None) -> None:
    """A web page can point its own domain at this machine, and then counts as our own. It still lacks the key."""
    host = request.headers.get("host", "localhost").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not (key or _is_loopback(name)):
        raise HTTPException(403, f"this server answers only as localhost; for other names, set {KEY_VARIABLE}")


def check_origin(request: Request) -> None:
    """A browser says which page a request comes from, even when the page only submits a form or loads an image."""
    origin, site = request.headers.get("origin"), request.headers.get("sec-fetch-site", "none")
    own = [f"{scheme}://{request.headers.get('host')}" for scheme in ("http", "https")]
    if site not in ("none", "same-origin") or origin not in (None, *own):
        raise HTTPException(403, "other web pages may not call this server")


def take_keys(request: Request, given: Given) -> list[str]:
    """The keys that a request presents in the way of either protocol. They are removed from `given`."""
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    keys = [credentials.strip()] if scheme.lower() in ("deepl-auth-key", "bearer") else []
    return [str(key) for key in (*keys, *listed(given.pop("auth_key", "")), *listed(given.pop("api_key", ""))) if key]


def check_keys(presented: list[str], key: str) -> None:
    """Hashes are compared, so that the time tells nothing about the key, not even its length."""
    wanted = sha256(key.encode()).digest()
    if not (presented and all(hmac.compare_digest(sha256(each.encode()).digest(), wanted) for each in presented)):
        raise HTTPException(403, "the API key is missing or wrong")
