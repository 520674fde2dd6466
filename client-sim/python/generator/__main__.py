"""Writes the generated modules."""

from .modules import generate

for path, source in generate().items():
    path.write_text(source, "utf-8")
