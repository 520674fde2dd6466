"""Connections to a server: QUIC, logging in and the admin port."""
