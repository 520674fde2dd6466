"""Turns values into bytes and back. A type's annotations are its layout on the wire."""

import dataclasses
import struct
from collections.abc import Callable, Iterable
from functools import cache
from io import BytesIO
from types import NoneType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    TypeVar,
    cast,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

T = TypeVar("T")


class DecodeError(ValueError):
    """The bytes do not have the value's layout."""


class UnknownVariant(DecodeError):
    """A number that is beyond the variants of `choice`."""

    def __init__(self, choice: object, number: int) -> None:
        super().__init__(f"{choice} has no variant {number}")
        self.choice = choice


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
class Record:
    """A frozen dataclass that is sent as its fields, but for keyword-only ones."""

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True)(cls)


class Choice(Record):
    """A type whose variants are its subclasses, numbered in the order they are defined."""


class Codec(NamedTuple):
    read: Callable[[BytesIO], Any]
    write: Callable[[Any], bytes]


def _take(source: BytesIO, count: int) -> bytes:
    taken = source.read(min(count, 1 << 30))
    if len(taken) < count:
        raise DecodeError("it ends too soon")
    return taken


def _fixed(code: str) -> Codec:
    layout = struct.Struct(code)
    return Codec(lambda source: layout.unpack(_take(source, layout.size))[0], layout.pack)


def _read_number(source: BytesIO) -> int:
    first = _take(source, 1)[0]
    return first if first < 251 else int.from_bytes(_take(source, 2 << first - 251), "little")


def _write_number(number: int) -> bytes:
    if 0 <= number < 251:
        return bytes([number])
    first = 251 + (number >= 1 << 16) + (number >= 1 << 32)
    return bytes([first]) + number.to_bytes(2 << first - 251, "little")


def _bounded(codec: Codec, low: int, high: int) -> Codec:
    """Refuses here a number for which the server would close the connection."""

    def write(number: int) -> bytes:
        if not (isinstance(number, int) and low <= number < high):
            raise ValueError(f"{number!r} is not a whole number from {low} to {high - 1}")
        return codec.write(number)

    return Codec(codec.read, write)


def _mapped(codec: Codec, after: Callable[[Any], Any], before: Callable[[Any], Any]) -> Codec:
    return Codec(lambda source: after(codec.read(source)), lambda value: codec.write(before(value)))


_NUMBER = Codec(_read_number, _write_number)
_ZIGZAG = _mapped(_NUMBER, lambda n: n >> 1 ^ -(n & 1), lambda n: n << 1 ^ n >> 31)
_BOOL = _fixed("?")
_BYTES = Codec(
    lambda source: _take(source, _read_number(source)), lambda raw: _write_number(len(raw)) + raw
)
_PLAIN = {
    bool: _BOOL,
    float: _fixed("<d"),
    bytes: _BYTES,
    str: _mapped(_BYTES, bytes.decode, str.encode),
}

U8 = Annotated[int, _bounded(_fixed("B"), 0, 256)]
I8 = Annotated[int, _bounded(_fixed("b"), -128, 128)]
U32 = Annotated[int, _bounded(_NUMBER, 0, 1 << 32)]
U64 = Annotated[int, _bounded(_NUMBER, 0, 1 << 64)]
I32 = Annotated[int, _bounded(_ZIGZAG, -1 << 31, 1 << 31)]
F32 = Annotated[float, _fixed("<f")]
Bytes32 = Annotated[bytes, _fixed("32s")]


def _in_order(kinds: Iterable[Any], build: Callable[..., Any]) -> Codec:
    parts = [_codec_of(kind) for kind in kinds]
    return Codec(
        lambda source: build(*[part.read(source) for part in parts]),
        lambda values: b"".join(part.write(it) for part, it in zip(parts, values, strict=True)),
    )


def _fields(kind: type[Any]) -> Codec:
    names = [field.name for field in dataclasses.fields(kind) if not field.kw_only]
    hints = get_type_hints(kind, include_extras=True)
    read, write = _in_order((hints[name] for name in names), kind)
    return Codec(read, lambda record: write(getattr(record, name) for name in names))


def _numbered(choice: object, options: tuple[Any, ...]) -> Codec:
    def read(source: BytesIO) -> Any:
        number = _read_number(source)
        if number >= len(options):
            raise UnknownVariant(choice, number)
        return options[number]

    def write(option: object) -> bytes:
        if option not in options:
            raise ValueError(f"{option!r} is not one of {options}")
        return _write_number(options.index(option))

    return Codec(read, write)


def _variants(choice: type[Choice]) -> Codec:
    variants = {variant: _fields(variant) for variant in choice.__subclasses__()}
    tag = _numbered(choice, tuple(variants))
    return Codec(
        lambda source: variants[tag.read(source)].read(source),
        lambda value: tag.write(type(value)) + variants[type(value)].write(value),
    )


def _list(item: Codec) -> Codec:
    return Codec(
        lambda source: [item.read(source) for _ in range(_read_number(source))],
        lambda items: _write_number(len(items)) + b"".join(map(item.write, items)),
    )


def _option(some: Codec) -> Codec:
    return Codec(
        lambda source: some.read(source) if _BOOL.read(source) else None,
        lambda value: b"\0" if value is None else b"\1" + some.write(value),
    )


@cache
def _codec_of(kind: Any) -> Codec:
    origin, args = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return cast(Codec, args[1])
    if origin is Literal:
        return _numbered(kind, args)
    if origin is list:
        return _list(_codec_of(args[0]))
    if origin is dict:
        return _mapped(_list(_in_order(args, lambda *pair: pair)), dict, dict.items)
    if origin is tuple:
        return _in_order(args, lambda *parts: parts)
    if NoneType in args:
        return _option(_codec_of(args[0]))
    if kind in _PLAIN:
        return _PLAIN[kind]
    if issubclass(kind, tuple):
        return _in_order(get_type_hints(kind, include_extras=True).values(), kind)
    return _variants(kind) if Choice in kind.__bases__ else _fields(kind)


def encode(kind: type[T], value: T) -> bytes:
    """The bytes of `value`."""
    return _codec_of(cast(Any, kind)).write(value)


def take(kind: type[T], source: BytesIO) -> T:
    """Reads one value, and leaves the rest."""
    return cast(T, _codec_of(cast(Any, kind)).read(source))


def decode(kind: type[T], data: bytes) -> T:
    """Reads a value that takes up all of `data`."""
    source = BytesIO(data)
    value = take(kind, source)
    if extra := len(data) - source.tell():
        raise DecodeError(f"{extra} bytes follow its end")
    return value
