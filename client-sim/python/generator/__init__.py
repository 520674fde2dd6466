"""Generates the wire types of `secondwind.wire`. Run `python -m generator` in this folder's parent.

Layouts come from the schema that the players' page uses, and docstrings from the Rust types.
"""
