"""Making HTTP clients that follow the user's proxy and certificate variables."""

import contextlib
import re
from typing import Any
from urllib.request import getproxies, proxy_bypass

import httpx2
from socksio import SOCKSError

from clawsweep.errors import ClawsweepError, Exit

# httpx2 does not wrap the error for a proxy that answers in another protocol than SOCKS.
CONNECTION_ERRORS = (httpx2.RequestError, SOCKSError)
_BAD_SETTING = (ValueError, OSError, httpx2.InvalidURL)


def http_client(address: str, **options: Any) -> httpx2.Client:
    """Returns a client for requests to `address`, with the `options` of `httpx2.Client`."""
    with contextlib.suppress(*_BAD_SETTING):
        return httpx2.Client(**options)
    # httpx2 refuses a proxy variable that it cannot read even if another applies. GNOME sets ALL_PROXY=socks://...
    url, proxies = httpx2.URL(address), getproxies()
    proxy = None if proxy_bypass(url.host) else proxies.get(url.scheme) or proxies.get("all")
    if proxy:
        proxy = re.sub("^socks://", "socks5://", proxy) if "://" in proxy else f"http://{proxy}"
    try:
        return httpx2.Client(transport=httpx2.HTTPTransport(proxy=proxy), **options)
    except OSError as error:
        message = f"the certificates cannot be loaded: {error}"
        raise ClawsweepError(message, Exit.USAGE, "Check SSL_CERT_FILE and SSL_CERT_DIR.") from error
    except _BAD_SETTING as error:
        hint = f"Give HTTPS_PROXY, HTTP_PROXY or ALL_PROXY an http, https or socks5 address, or set NO_PROXY={url.host}"
        raise ClawsweepError(f"the proxy that is set for {url.host} cannot be used", Exit.USAGE, hint) from error
