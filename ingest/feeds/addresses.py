"""Tells which addresses a feed may lead to. Nothing here uses the network, and no message repeats an address."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from urllib3.exceptions import LocationParseError
from urllib3.util import Url, parse_url

from analysis.errors import NewsreelError

MAX_ADDRESS_CHARACTERS = 8000
_PORTS = {"http": 80, "https": 443}
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Python counts these as global: before 3.11.10 the protocol assignments, and always Azure's host agent.
_INTERNAL = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


class FeedError(NewsreelError):
    """A feed, or something that it names, cannot be fetched or read."""


def web_address(text: str) -> Url:
    """Returns the address in its normal form, without a fragment."""
    if len(text) > MAX_ADDRESS_CHARACTERS:
        raise FeedError(f"The address is longer than the limit of {MAX_ADDRESS_CHARACTERS:,} characters.")
    if not text.strip().lower().startswith(("http://", "https://")):
        raise FeedError("Only addresses that begin with http:// or https:// are fetched.")
    try:
        url = parse_url(text.strip())
    except (LocationParseError, ValueError):
        url = Url()
    if not url.host or not url.host.isprintable() or " " in url.host:
        raise FeedError("The address is not valid.")
    return url._replace(
        path=url.path or "/", port=None if url.port == _PORTS[str(url.scheme)] else url.port, fragment=None
    )


def port_of(url: Url) -> int:
    return url.port or _PORTS[str(url.scheme)]


def is_downgrade(old: Url, new: Url) -> bool:
    return (old.scheme, new.scheme) == ("https", "http")


def with_login(url: Url, source: Url) -> Url:
    """A name and password go on to the server that they were given for, and to no other."""
    is_same_server = (url.host, url.port) == (source.host, source.port) and not is_downgrade(source, url)
    return url._replace(auth=url.auth or source.auth) if is_same_server else url


def is_public(ip: str) -> bool:
    """An IPv6 address that stands for an IPv4 one is judged as that."""
    address = ip_address(ip)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if (inner := address.ipv4_mapped or address.sixtofour or translated) is None:
            return address in _GLOBAL_UNICAST and address.is_global
        address = inner
    return address.is_global and not address.is_multicast and not any(address in each for each in _INTERNAL)
