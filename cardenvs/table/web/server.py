"""Listens, and serves the table until it is told to stop."""

import contextlib
import os
import socket
import sys
import warnings
from ipaddress import ip_address

import psutil
import uvicorn
import websockets  # noqa: F401  (uvicorn would only miss it at the first connection)

from cardenvs.core.errors import CardEnvsError, printable
from cardenvs.table.web.app import create_app
from cardenvs.table.web.guard import Guard
from cardenvs.table.web.limits import MAX_MESSAGE_BYTES, MAX_OWN_BOT_SEATS, PING_SECONDS
from cardenvs.table.web.lobby import Lobby

_SPARE_CONNECTIONS = 200  # for loading the page, beside the seats' own
_SPARE_FILES = 500  # for the workers' pipes, the page's files, and connections to turn away
_BACKLOG = 2048
_SECONDS_TO_CLOSE = 2
# Of containers, virtual machines and VPNs, which a phone is unlikely to be on.
_VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "tap", "wg")


class TableServer:
    """It listens from the moment that it is made, so `url` can be opened at once."""

    def __init__(self, lobby: Lobby, host: str, port: int) -> None:
        connections = lobby.limits.connections + _SPARE_CONNECTIONS
        _allow_open_files(connections + lobby.limits.tables + 2 * MAX_OWN_BOT_SEATS + _SPARE_FILES)
        self._lobby, self._socket = lobby, _listen(host, port)
        bound, port = self._socket.getsockname()[:2]
        address = ip_address(bound)
        names = (
            (own_addresses(address.version) or ["localhost"]) if address.is_unspecified else [host]
        )
        self.urls = [f"http://{f'[{name}]' if ':' in name else name}:{port}/" for name in names]
        self.url = self.urls[0]
        self.is_private = address.is_loopback or names == ["localhost"]  # to this computer
        config = uvicorn.Config(
            Guard(
                create_app(lobby, None if self.is_private else self.url), host, address.is_loopback
            ),
            lifespan="off",
            log_level="warning",
            access_log=False,  # addresses hold the seats' tokens
            proxy_headers=False,
            ws="websockets-sansio",
            ws_max_size=MAX_MESSAGE_BYTES,
            ws_ping_interval=PING_SECONDS,
            ws_ping_timeout=PING_SECONDS,
            ws_per_message_deflate=False,
            limit_concurrency=connections,
            backlog=_BACKLOG,
            timeout_graceful_shutdown=_SECONDS_TO_CLOSE,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        with contextlib.closing(self._lobby), self._socket, contextlib.suppress(KeyboardInterrupt):
            self._server.run([self._socket])

    def stop(self) -> None:
        """From any thread."""
        self._server.should_exit = True


def _allow_open_files(needed: int) -> None:
    """A Mac allows 256 and Linux 1,024, until a process asks for more."""
    if sys.platform == "win32":
        return
    import resource

    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed == resource.RLIM_INFINITY or allowed >= needed:
        return
    with contextlib.suppress(ValueError, OSError):
        wanted = needed if most == resource.RLIM_INFINITY else min(needed, most)
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))
        allowed = wanted
    if allowed < needed:
        cause = f"this system allows {allowed} open files, and a full server needs {needed}"
        warnings.warn(f"{cause}; raise `ulimit -Hn` for many players", stacklevel=1)


def _listen(host: str, port: int) -> socket.socket:
    place = f"{printable(host):.100}, port {port}"
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family, backlog=_BACKLOG)
    except (socket.gaierror, UnicodeError):
        raise CardEnvsError(f"cannot listen on {place}: no such address") from None
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise CardEnvsError(f"cannot listen on {place}: {cause}; try another") from None
    # Connections inherit this. Without it, a short message can wait 40 ms for an earlier one.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def own_addresses(version: int) -> list[str]:
    """Of IP version 4 or 6, as the computer's own settings list them. Nothing is sent.

    The one that a phone on a home network likeliest reaches is first.
    """
    family = socket.AF_INET if version == 4 else socket.AF_INET6
    is_up = {name: stats.isup for name, stats in psutil.net_if_stats().items()}
    found = [
        (name.lower().startswith(_VIRTUAL), not each.address.startswith("192.168."), each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if is_up.get(name) and each.family == family and _reaches_others(each.address)
    ]
    return [address for *_, address in sorted(found)]


def _reaches_others(text: str) -> bool:
    address = ip_address(text)
    return not (address.is_loopback or address.is_link_local)
