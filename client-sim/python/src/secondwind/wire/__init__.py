"""The values that travel between a client and the server, and their bytes."""
