"""Turns one type of the schema into Python source."""

import keyword
import textwrap
from typing import Any

from . import choices
from .doc_comments import Docs

Shape = Any
"""A layout, as the schema's JSON has it."""

_PRIMITIVES = {"bool": "bool", "text": "str", "bytes": "bytes", "f64": "float"}
_BARE_POSITIONS = {"f64": "Vec", "i32": "BareCell"}


def module_of(name: str, shape: Shape) -> str:
    """The module in which a type is defined."""
    if "words" in shape:
        return "words"
    return next((it for it, names in choices.MODULES.items() if name in names.split()), "hud")


def _docstring(text: str) -> list[str]:
    paragraphs = ["\n".join(textwrap.wrap(part, 90)) for part in text.split("\n\n")]
    body = "\n\n".join(paragraphs)
    return [f'"""{body}\n"""' if "\n" in body else f'"""{body}"""']


def _class(heading: str, doc: str, lines: list[str]) -> str:
    body = "\n".join([*_docstring(doc), "", *lines])
    return f"class {heading}:\n{textwrap.indent(body, '    ')}\n"


class Writer:
    """Writes the types of one module."""

    def __init__(self, module: str, types: dict[str, Shape], docs: Docs) -> None:
        self._module = module
        self._types = types
        self._docs = docs

    def definition(self, name: str) -> str:
        """The source that defines a type, and its variants if it has any."""
        shape, doc = self._types[name], self._docs[name,]
        if "words" in shape:
            words = [word["name"] for word in shape["words"]]
            return "\n".join([f"{name} = Literal{words}", *_docstring(doc), ""])
        if "variants" in shape:
            base = _class(f"{choices.RENAMED.get(name, name)}(Choice)", doc, self._unsent(name))
            variants = (self._variant(name, *it) for it in enumerate(shape["variants"]))
            return "\n".join([base, *variants])
        fields = self._fields((name,), shape.get("record", shape)["fields"]) + self._unsent(name)
        return _class(f"{name}({'Record' if 'record' in shape else 'NamedTuple'})", doc, fields)

    def _variant(self, enum: str, position: int, variant: Shape) -> str:
        name = "".join(part[0].upper() + part[1:] for part in variant["name"].split("_"))
        if variant["number"] != position:
            raise ValueError(f"{enum}.{name} is out of order: `Choice` numbers variants by order")
        path, holds, decorator = (enum, name), variant.get("holds"), ""
        if holds is None:
            fields = []
        elif holds == "Zone":
            fields = self._fields((holds,), self._types[holds]["record"]["fields"])
            decorator = "@in_record\n"
        elif isinstance(holds, dict) and "fields" in holds:
            fields = self._fields(path, holds["fields"])
        else:
            shapes = holds.get("tuple", [holds]) if isinstance(holds, dict) else [holds]
            names = choices.FIELD_NAMES[f"{enum}.{name}"].split()
            fields = self._fields(path, list(zip(names, shapes, strict=True)))
        base = choices.RENAMED.get(enum, enum)
        prefix = "" if enum in choices.UNPREFIXED else base
        return decorator + _class(f"{prefix}{name}({base})", self._docs[path], fields)

    def _fields(self, path: tuple[str, ...], fields: list[tuple[str, Shape]]) -> list[str]:
        # An event's last three fields, x, y and z, become one position.
        if path[0] == "Event" and [name for name, _ in fields[-3:]] == ["x", "y", "z"]:
            return [*self._fields(path, fields[:-3]), f"at: {_BARE_POSITIONS[fields[-1][1]]}"]
        lines = []
        for name, shape in fields:
            annotation = self._field_annotation(".".join([*path, name]), shape)
            lines.append(f"{name}{'_' if keyword.iskeyword(name) else ''}: {annotation}")
            if doc := self._docs.get((*path, name)):
                lines += _docstring(doc)
        return lines

    def _unsent(self, name: str) -> list[str]:
        if name not in choices.UNSENT_FIELDS:
            return []
        field, doc = choices.UNSENT_FIELDS[name]
        return [field, *_docstring(doc)]

    def _field_annotation(self, key: str, shape: Shape) -> str:
        plain = self._annotation(shape)
        if key in choices.ADDED_LATER:
            empty = "False" if plain == "bool" else "None"
            default = "field(default_factory=list)" if plain.startswith("list") else empty
            return f"Annotated[{plain}, added_later({plain})] = {default}"
        if key in choices.KNOWN_ITEMS:
            return f"Annotated[{plain}, known_items({self._annotation(shape['list'])})]"
        return f"{plain} = None" if key in choices.DEFAULT_TO_NONE else plain

    def _annotation(self, shape: Shape) -> str:
        match shape:
            case {"option": value}:
                return f"{self._annotation(value)} | None"
            case {"list": item}:
                return f"list[{self._annotation(item)}]"
            case {"map": [key, value]}:
                return f"dict[{self._annotation(key)}, {self._annotation(value)}]"
            case {"tuple": parts}:
                return f"tuple[{', '.join(map(self._annotation, parts))}]"
            case {"array": "u8", "size": size}:
                return f"Bytes{size}"
            case str(name) if name in self._types:
                return self._reference(name)
            case str(name):
                return _PRIMITIVES.get(name, name.upper())
        raise ValueError(f"Python has no type for {shape}")

    def _reference(self, name: str) -> str:
        shape = self._types[name]
        if name in choices.HAND_WRITTEN:
            return choices.HAND_WRITTEN[name]
        if isinstance(shape, str):
            return self._annotation(shape)
        module, name = module_of(name, shape), choices.RENAMED.get(name, name)
        return name if module == self._module else f"{module}.{name}"
