"""Starts a real server for a test, and drives it."""

from .server import Server, serve

__all__ = ["Server", "serve"]
