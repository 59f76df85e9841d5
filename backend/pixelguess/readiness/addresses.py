"""What can be told from an address alone, with no request."""

from ipaddress import ip_address

from httpx import URL

from pixelguess.readiness.findings import Finding, ok, problem, warning

_GO_ONLINE = (
    "That is fine if everyone plays there. For people elsewhere, follow docs/going-online.md, or "
    "set PIXELGUESS_PUBLIC_URL if the server has a public address already."
)
_LOCAL_ENDINGS = (".local", ".lan", ".internal", ".home.arpa")


def reach(host: str) -> str:
    """Who can get to this name or IP address: `machine`, `network` or `anyone`."""
    name = host.lower().rstrip(".")
    try:
        address = ip_address(name)
    except ValueError:
        if name.rpartition(".")[2] == "localhost":
            return "machine"
        return "network" if "." not in name or name.endswith(_LOCAL_ENDINGS) else "anyone"
    address = getattr(address, "ipv4_mapped", None) or address
    if address.is_loopback or address.is_unspecified:
        return "machine"
    return "anyone" if address.is_global else "network"


def of_address(site: str, peer: str | None = None) -> Finding:
    """`peer` is the IP address that answered there."""
    host = URL(site).host
    if reach(host) == "machine":
        message = f"Only this machine can open a link to {host}."
        return problem("address", message, _GO_ONLINE)
    if reach(host) == "network":
        message = f"Only computers on your own network can open a link to {host}."
        return warning("address", message, _GO_ONLINE)
    if peer and reach(peer) != "anyone":
        return warning(
            "address",
            f"From here, {host} leads to a private address. People elsewhere may not reach it.",
            "Open the link on a phone with Wi-Fi off. If that fails, the name needs a public "
            "address, with port 443 open.",
        )
    return ok("address", f"{host} is a public address.")


def without_https() -> Finding:
    return problem(
        "https",
        "There is no HTTPS, so on a network others could read passwords and recruiter ids.",
        "Setting a domain gives you HTTPS: see docs/going-online.md. If your own proxy has it, set "
        "PIXELGUESS_PUBLIC_URL to the https address.",
    )
