"""Logging in after a new certificate, with a ticket, and to a server that has no room."""

import asyncio
import json
import os
import shutil
import sqlite3
import subprocess
import time
from base64 import urlsafe_b64encode
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

import secondwind
from secondwind import Disconnected, WrongFingerprint
from secondwind.net import _keyring
from secondwind.pytest_plugin import Server

PROGRAM = shutil.which(os.environ.get("SECONDWIND_BIN") or "secondwind")


def new_certificate(folder):
    """Writes one, and returns the options that serve it."""
    key, now = Ed25519PrivateKey.generate(), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=a.test")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(1))
    chain_file, key_file = folder / "own.pem", folder / "own.key"
    chain_file.write_bytes(builder.sign(key, None).public_bytes(Encoding.PEM))
    key_file.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    return [f"--cert={chain_file}", f"--key={key_file}"]


@contextmanager
def with_new_certificate(data, *more):
    options = [f"--data={data}", "--bind=127.0.0.1:0", "--admin=127.0.0.1:0"]
    with subprocess.Popen(
        [PROGRAM, "serve", "flat", *options, *new_certificate(data), *more],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield Server(data, process.stdout.readline())
        finally:
            process.terminate()


async def visit(server, name="ana", **options):
    async with secondwind.join(server.address, name, **options) as bot:
        assert bot.view.me.name == name


async def test_a_name_that_rust_claimed_outlasts_two_new_certificates(tmp_path, home):
    with with_new_certificate(tmp_path) as server:
        swarm = ["swarm", server.address, "--bots=1", "--seconds=0", "--prefix=ana"]
        await asyncio.to_thread(subprocess.run, [f"{PROGRAM}-sim", *swarm], check=True)
    shutil.rmtree(home / "servers")
    for _ in range(2):
        with with_new_certificate(tmp_path) as server:
            await visit(server, "ana1", fingerprint=server.fingerprint)


async def test_an_account_with_no_fingerprint_is_found_by_the_pin_that_was_deleted(tmp_path, home):
    with with_new_certificate(tmp_path) as server:
        await visit(server)
    with closing(sqlite3.connect(tmp_path / "server.save.sqlite")) as save, save:
        save.execute("UPDATE accounts SET value = json_remove(value, '$.secret_for')")
    with with_new_certificate(tmp_path) as server:
        # The port has changed, so the pin follows it.
        (old_pin,) = (home / "servers").iterdir()
        pin = old_pin.rename(old_pin.with_name(server.address.replace(":", "_")))
        with pytest.raises(WrongFingerprint, match="delete"):
            await visit(server)
        pin.unlink()
        await visit(server)


async def test_a_proof_works_only_on_the_server_that_it_was_made_for(server, tmp_path, monkeypatch):
    await visit(server)
    own, other = bytes.fromhex(server.fingerprint), bytes(32)
    await visit(server, secret=_keyring.proof(own, own, "ana"))
    with pytest.raises(Disconnected, match="wrong_secret"):
        await visit(server, secret=_keyring.proof(own, other, "ana"))
    monkeypatch.setenv("SECONDWIND_HOME", str(tmp_path / "stranger"))
    with pytest.raises(Disconnected, match=server.fingerprint):
        await visit(server)


def sign(key, claims):
    def encoded(data):
        return urlsafe_b64encode(data).rstrip(b"=")

    body = b".".join(encoded(json.dumps(part).encode()) for part in ({"alg": "EdDSA"}, claims))
    return (body + b"." + encoded(key.sign(body))).decode()


async def test_a_ticket_gives_the_name_and_the_match(tmp_path):
    key, pem = Ed25519PrivateKey.generate(), tmp_path / "tickets.pem"
    pem.write_bytes(key.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo))
    with with_new_certificate(tmp_path, "--matches=2", f"--ticket-key={pem}") as server:
        claims = {"sub": "ana", "match": "final", "aud": server.fingerprint}
        ticket = sign(key, claims | {"exp": int(time.time()) + 600, "groups": "g" * 8000})
        async with server.join("", ticket=ticket) as bot:
            assert (bot.view.me.name, bot.view.match_code) == ("ana", "final")
        with pytest.raises(Disconnected, match="bad_ticket"):
            await visit(server)


async def test_a_server_with_no_room_for_a_connection_is_reported_as_such(tmp_path):
    with with_new_certificate(tmp_path, "--max-connections=1") as server:
        async with server.join("ana"):
            with pytest.raises(Disconnected, match="full or overloaded"):
                await visit(server, "bo")
