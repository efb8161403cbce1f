"""Guests' links as the host hands them out: an address, and its QR code."""

import io
from collections.abc import Sequence
from typing import Any

import segno
from starlette.datastructures import URL

from cardenvs.table.web.lobby import Link

_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1", "0.0.0.0")


def invitations(guests: Sequence[Link], opened_at: URL, network_url: str | None) -> dict[str, Any]:
    """The address that worked for the host serves, unless it only means their own computer."""
    is_local = opened_at.hostname in _THIS_COMPUTER
    page = network_url if is_local and network_url else str(opened_at)
    urls = {link.seat: f"{page}#seat={link.token}" for link in guests}
    return {
        "links": [{"seat": seat, "url": url, "qr": qr_code(url)} for seat, url in urls.items()],
        "only_here": is_local and not network_url,
    }


def qr_code(url: str) -> str:
    """As SVG."""
    picture = io.BytesIO()
    segno.make_qr(url).save(picture, kind="svg", omitsize=True, xmldecl=False, light="#fff")
    return picture.getvalue().decode()
