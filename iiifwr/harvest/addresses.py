"""Hosts and addresses: which host a URL is on, and whether an address is on the public internet."""

import ipaddress
import re
from urllib.parse import urlsplit

from iiifwr.errors import IiifwrError

_WEB = re.compile(r"https?://", re.IGNORECASE)
_LOGIN = re.compile(r"^(https?://)[^/?#]*@", re.IGNORECASE)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_IPV4_COMPATIBLE = ipaddress.ip_network("::/96")


class Forbidden(IiifwrError):
    """An address that no document may lead the product to."""


def is_url(text: str) -> bool:
    return _WEB.match(text) is not None


def without_login(url: str) -> str:
    return _LOGIN.sub(r"\1", url)


def host_at(url: str) -> str:
    """`name` or `name:port`, in lower case and without a login: the unit that manners apply to."""
    try:
        return urlsplit(url).netloc.rpartition("@")[2].lower().removesuffix(":443").removesuffix(":80")
    except ValueError:
        return ""


def name_of(host: str) -> str:
    """A host without its port: the unit that is trusted."""
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    try:
        return name.rstrip(".").encode("idna").decode("ascii")
    except UnicodeError:
        return name


def is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return name == "localhost"


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(parsed, ipaddress.IPv6Address):
        if parsed in _NAT64 or parsed in _IPV4_COMPATIBLE:
            parsed = ipaddress.IPv4Address(parsed.packed[-4:])
        elif parsed.is_site_local:
            return False
        else:
            parsed = parsed.ipv4_mapped or parsed.sixtofour or parsed
    return parsed.is_global and not parsed.is_multicast and not parsed.is_reserved
