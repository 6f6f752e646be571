"""Which hosts an address that staff typed may lead to: public ones, and those that the operator lists."""

import socket
from collections.abc import Callable, Iterable, Sequence
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

from ragcore.errors import SourceError

Resolver = Callable[[str, int], Sequence[str]]
_NAT64 = IPv6Network("64:ff9b::/96")


def resolve(host: str, port: int) -> list[str]:
    return list(dict.fromkeys(str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)))


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(str(inner))
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


class HostGuard:
    def __init__(self, listed: Iterable[str] = (), resolver: Resolver = resolve) -> None:
        """Each of `listed` is a name or an IP address, with or without a port."""
        self._listed, self._resolver = {host.lower() for host in listed}, resolver

    def is_listed(self, host: str, port: int) -> bool:
        written = f"[{host}]" if ":" in host else host
        return not self._listed.isdisjoint({host, written, f"{written}:{port}"})

    def addresses(self, host: str, port: int) -> Sequence[str]:
        """Connect to these and not to the name, which may resolve to others a moment later."""
        try:
            found = self._resolver(host, port)
        except (OSError, UnicodeError):
            found = ()
        if not found:
            raise SourceError(f"The host {host} was not found. Check the address.")
        if self.is_listed(host, port) or all(is_public(one) or self.is_listed(one, port) for one in found):
            return found
        raise SourceError(
            f"{host} is not a public host. If askcourse should read from it, "
            "ask the operator to list it in ASKCOURSE_SOURCE_HOSTS.",
            permanent=True,
        )
