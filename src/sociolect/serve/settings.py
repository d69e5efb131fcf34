"""Where a server listens, whom it answers and how much it accepts."""

from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from sociolect.base.errors import InputError

_SHORTEST_TOKEN = 16
_MAKE_ONE = (
    "Put one in the variable SOCIOLECT_TOKEN; "
    'make it with: python -c "import secrets; print(secrets.token_urlsafe())"'
)


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = field(default=None, repr=False)
    names: tuple[str, ...] = ()  # further values of the Host header to accept
    body_bytes: int = 1_000_000
    batch: int = 1000  # texts in one request

    def __post_init__(self) -> None:
        if self.token is None and not self.address.is_loopback:
            raise InputError(f"Other machines could reach {self.host}, so it needs a token. {_MAKE_ONE}")
        if self.token is None and self.names:
            raise InputError(f"A server that is reached by another name needs a token. {_MAKE_ONE}")
        token = self.token
        if token is not None and (len(token) < _SHORTEST_TOKEN or not all(" " < c <= "~" for c in token)):
            raise InputError(
                f"A token needs {_SHORTEST_TOKEN} or more ASCII characters and no space. {_MAKE_ONE}"
            )

    @property
    def address(self) -> IPv4Address | IPv6Address:
        if (address := _address(self.host.lower().strip("[]"))) is None:
            raise InputError(f"{self.host!r} is not an IP address. Give --host one, such as 127.0.0.1.")
        return address

    def accepts(self, header: str) -> bool:
        """Whether a Host header names this server. Another site's name that resolves here does not.

        >>> [Settings().accepts(host) for host in ("localhost:8000", "[::1]", "localhost.example.org")]
        [True, True, False]
        """
        if (name := _host_name(header)) is None:
            return False
        if (address := _address(name)) is not None and (address.is_loopback or not self.address.is_loopback):
            return True
        return name in map(_host_name, self.names)


@lru_cache(64)
def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address("127.0.0.1" if name == "localhost" else name)
    except ValueError:
        return None


@lru_cache(64)
def _host_name(header: str) -> str | None:
    try:
        parts = urlsplit(f"//{header}")
    except ValueError:
        return None
    return parts.hostname if parts.netloc == header and "@" not in header else None
