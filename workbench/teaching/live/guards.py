"""Who may call the server, and what a browser may do with its pages."""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from flask import Response, abort, request

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; font-src data:; img-src data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def refuse_other_sites(names: Collection[str]) -> None:
    """Another site may link to a page, and do nothing else. It cannot pass for this one by pointing its name here."""
    name = urlsplit(f"//{request.host}").hostname or ""
    if name not in names and not _is_address(name):
        abort(403, f"This server does not go by the name '{name}'. Its teacher can allow that with --name.")
    origin = request.headers.get("Origin")
    is_link = request.method == "GET" and request.headers.get("Sec-Fetch-Mode") == "navigate"
    is_foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("same-origin", "none")
    if (origin is not None and origin.partition("://")[2] != request.host) or (is_foreign and not is_link):
        abort(403, "Only this server's own pages may call it.")


def protect(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
