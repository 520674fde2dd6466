"""Reads the doc comments of Rust types, variants and fields, as rustfmt lays them out."""

import re
from pathlib import Path

Docs = dict[tuple[str, ...], str]
"""Each comment by its item's path, such as `("Countdown", "Running", "ends")`."""

_ITEM = re.compile(r"(?:pub )?(?:struct |enum )?(\w+) ?[{(:,;]")
_LINK = re.compile(r"\[(`[^`]+`)\](?:\([^)]*\))?")


def read_docs(folder: Path) -> Docs:
    """The doc comments of every Rust file under a folder."""
    docs: Docs = {}
    for file in sorted(folder.rglob("*.rs")):
        docs |= _docs_in(file.read_text("utf-8"))
    return docs


def _docs_in(source: str) -> Docs:
    docs: Docs = {}
    comment: list[str] = []
    # The names of the items that the line is inside, by their indentation.
    parents: dict[int, str] = {}
    for line in source.splitlines():
        code = line.lstrip()
        if code.startswith("///"):
            comment.append(code.removeprefix("///").strip())
        elif code and not code.startswith("#["):
            indent = len(line) - len(code)
            parents = {depth: name for depth, name in parents.items() if depth < indent}
            if code == "events! {":
                # This macro lists the variants of `Event`.
                parents[indent] = "Event"
            elif comment and (item := _ITEM.match(code)):
                parents[indent] = item[1]
                docs[tuple(parents.values())] = _LINK.sub(r"\1", "\n".join(comment))
            comment = []
    return docs
