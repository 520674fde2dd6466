"""Bots, their actions, and running them in lockstep."""
