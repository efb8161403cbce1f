"""This computer's addresses, as its own network settings list them. Nothing is sent."""

import socket
from ipaddress import ip_address

import psutil

# Of containers, virtual machines and VPNs, which a phone is unlikely to be on.
_VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "tap", "wg")


def own_addresses(version: int) -> list[str]:
    """Of IP version 4 or 6. The one that a phone on a home network likeliest reaches is first."""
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
