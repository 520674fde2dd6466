"""What a player keeps between runs, in the folder that the Rust client uses too."""

import hashlib
import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from ..errors import WrongFingerprint

# The most pinned fingerprints that one login tries, since each costs a connection.
_MOST_GUESSES = 8


def parse_hex(text: str, what: str) -> bytes:
    with suppress(ValueError):
        if len(raw := bytes.fromhex(text)) == 32:
            return raw
    raise ValueError(f"{what} must be 64 hex digits")


def secret_for(fingerprint: bytes, name: str) -> bytes:
    """Differs on each server, so that what one learns at a login is of no use on another."""
    return _sign(_settle(_home() / "secret", secrets.token_bytes(32)), fingerprint, name)


def proof(earlier: bytes, fingerprint: bytes, name: str) -> bytes:
    """Proves that `name` is ours, if it was claimed when the server's fingerprint was `earlier`.

    That secret is masked with a key that only a server with the account has. The mask depends on
    `fingerprint` too, so another server cannot pass the proof on.
    """
    secret = secret_for(earlier, name)
    mask = _sign(hashlib.sha256(secret).digest(), fingerprint, name)
    return bytes(a ^ b for a, b in zip(secret, mask, strict=True))


def guesses(host: str, port: int) -> list[bytes]:
    """The fingerprints that a server may once have had: those pinned at its address, and then
    those pinned elsewhere, in case it has moved. The newest of each come first."""
    own_pin, pins = _pin_file(host, port), []
    for path in own_pin.parent.glob("*"):
        # A file that cannot be read is only one guess fewer.
        with suppress(OSError, ValueError):
            fingerprint = _read(path)
            elsewhere = path not in (own_pin, _former_file(own_pin, fingerprint))
            pins.append((elsewhere, -path.stat().st_mtime, fingerprint))
    return list(dict.fromkeys(fingerprint for *_, fingerprint in sorted(pins)))[:_MOST_GUESSES]


def check_known(host: str, port: int, found: bytes) -> None:
    """Remembers the first fingerprint seen at an address, and refuses any other."""
    pin = _pin_file(host, port)
    if (pinned := _settle(pin, found)) != found:
        # The copy is still among the guesses once the player has deleted the pin.
        _settle(_former_file(pin, pinned), pinned)
        raise WrongFingerprint(
            f"the server at {_address(host, port)} now has the fingerprint {found.hex()}; "
            f"if that change is expected, delete {pin}"
        )


def _sign(key: bytes, fingerprint: bytes, name: str) -> bytes:
    return hmac.digest(key, f"{fingerprint.hex()} {name}".encode(), "sha256")


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def _pin_file(host: str, port: int) -> Path:
    return _home() / "servers" / _address(host, port).replace(":", "_")


def _former_file(pin: Path, former: bytes) -> Path:
    return pin.with_name(f"{pin.name}.{former.hex()}")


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
    return _read(path)


def _read(path: Path) -> bytes:
    return parse_hex(path.read_text("utf-8-sig", "replace"), str(path))
