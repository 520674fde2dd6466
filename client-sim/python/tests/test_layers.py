"""Imports run one way, as the manual's table of the package's parts says."""

import ast
from importlib.util import resolve_name
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "src/secondwind"
LOWEST_FIRST = ["wire", "errors movement events hud requests", "state", "net", "client", "testing"]
LAYERS = {
    part: level
    for level, parts in enumerate([*LOWEST_FIRST, "pytest_plugin conform __init__"])
    for part in parts.split()
}


def imported_parts(file):
    package = ".".join(file.relative_to(SOURCE.parent).parent.parts)
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.level:
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}".split(".")[1] for alias in node.names)


def test_a_part_imports_only_from_the_parts_below_it():
    upward = []
    for file in SOURCE.rglob("*.py"):
        part = file.relative_to(SOURCE).parts[0].removesuffix(".py")
        others = set(imported_parts(file)) - {part}
        upward += [(file, other) for other in others if LAYERS[other] >= LAYERS[part]]
    assert not upward
