"""What a player keeps between runs, in the folder that the Rust client uses too."""

import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from .errors import WrongFingerprint


def parse_hex(text: str, what: str) -> bytes:
    with suppress(ValueError):
        if len(raw := bytes.fromhex(text)) == 32:
            return raw
    raise ValueError(f"{what} must be 64 hex digits")


def secret_for(fingerprint: bytes, name: str) -> bytes:
    """Differs on each server, so that what one learns at a login is of no use on another."""
    master = _settle(_home() / "secret", secrets.token_bytes(32))
    return hmac.digest(master, f"{fingerprint.hex()} {name}".encode(), "sha256")


def check_known(host: str, port: int, found: bytes) -> None:
    """Remembers the first fingerprint seen at an address, and refuses any other."""
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    pin = _home() / "servers" / address.replace(":", "_")
    if _settle(pin, found) != found:
        raise WrongFingerprint(
            f"the server at {address} now has the fingerprint {found.hex()}; "
            f"if that change is expected, delete {pin}"
        )


def _home() -> Path:
    return Path(os.environ.get("SECONDWIND_HOME") or Path.home() / ".secondwind")


def _settle(path: Path, fresh: bytes) -> bytes:
    """What `path` holds, after making it if need be. Of several who try at once, the first wins."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as file:
            print(fresh.hex(), file=file, flush=True)
            os.fsync(file.fileno())
            with suppress(FileExistsError):
                os.link(file.name, path)
    return parse_hex(path.read_text("utf-8-sig", "replace"), str(path))
