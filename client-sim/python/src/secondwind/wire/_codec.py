"""Turns values into bytes and back. A type's annotations are its layout on the wire.

A `Record` is sent after its length, so that a reader can pass over the fields that a newer server
has added. A tuple, named or not, is sent bare.
"""

import dataclasses
import struct
from collections.abc import Callable, Iterable
from contextlib import suppress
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

from .words import _LATER_WORDS

T = TypeVar("T")


class DecodeError(ValueError):
    """The bytes do not have the value's layout."""


class UnknownVariant(DecodeError):
    """A word or a variant that a newer server has added, and for which no old one stands in."""


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
class Record:
    """A frozen dataclass that is sent as its fields, but for keyword-only ones."""

    def __init_subclass__(cls) -> None:
        dataclasses.dataclass(frozen=True)(cls)


class Choice(Record):
    """A type whose variants are its subclasses, numbered in the order they are defined."""


_IN_RECORD: set[type] = set()


def in_record(kind: type[T]) -> type[T]:
    """Marks a type whose usual bytes are inside one more record."""
    _IN_RECORD.add(kind)
    return kind


def stand_in(number: int) -> int:
    """The word or variant that is read in place of one that is not known."""
    return number % 100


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
    if first > 253:
        raise DecodeError(f"no number begins with {first}")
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
U16 = Annotated[int, _bounded(_NUMBER, 0, 1 << 16)]
U32 = Annotated[int, _bounded(_NUMBER, 0, 1 << 32)]
U64 = Annotated[int, _bounded(_NUMBER, 0, 1 << 64)]
I32 = Annotated[int, _bounded(_ZIGZAG, -1 << 31, 1 << 31)]
Fixed16 = Annotated[int, _fixed("<H")]
F32 = Annotated[float, _fixed("<f")]
Bytes32 = Annotated[bytes, _fixed("32s")]


def in_order(kinds: Iterable[Any], build: Callable[..., Any]) -> Codec:
    """Values of these kinds one after another, which `build` makes into one."""
    parts = [_codec_of(kind) for kind in kinds]
    return Codec(
        lambda source: build(*[part.read(source) for part in parts]),
        lambda values: b"".join(part.write(it) for part, it in zip(parts, values, strict=True)),
    )


def _record(contents: Codec) -> Codec:
    return _mapped(_BYTES, lambda raw: contents.read(BytesIO(raw)), contents.write)


def _fields(kind: type[Any]) -> Codec:
    hints = get_type_hints(kind, include_extras=True)
    if issubclass(kind, tuple):
        codec = in_order(hints.values(), kind)
    else:
        names = [field.name for field in dataclasses.fields(kind) if not field.kw_only]
        read, write = _record(in_order((hints[name] for name in names), kind))
        codec = Codec(read, lambda record: write(getattr(record, name) for name in names))
    return _record(codec) if kind in _IN_RECORD else codec


def _numbered(choice: object, options: tuple[Any, ...]) -> Codec:
    numbers = {it: _LATER_WORDS.get((choice, it), place) for place, it in enumerate(options)}
    known = {number: option for option, number in numbers.items()}

    def read(source: BytesIO) -> Any:
        number = _read_number(source)
        option = known.get(number) or known.get(stand_in(number))
        if option is None:
            raise UnknownVariant(f"{choice} has no number {number}")
        return option

    def write(option: object) -> bytes:
        if option not in options:
            raise ValueError(f"{option!r} is not one of {options}")
        return _write_number(numbers[option])

    return Codec(read, write)


def _variants(choice: type[Choice]) -> Codec:
    variants = {variant: _fields(variant) for variant in choice.__subclasses__()}
    tag = _numbered(choice, tuple(variants))
    return Codec(
        lambda source: variants[tag.read(source)].read(source),
        lambda value: tag.write(type(value)) + variants[type(value)].write(value),
    )


def known_items(kind: type[Record]) -> Codec:
    """A list of records, read without those that have something unknown in them."""

    def read(source: BytesIO) -> list[Record]:
        items = []
        for raw in take(list[bytes], source):
            with suppress(UnknownVariant):
                items.append(decode(kind, _BYTES.write(raw)))
        return items

    return Codec(read, _list(_fields(kind)).write)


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


def added_later(kind: Any) -> Codec:
    """An option, flag or list at the end of a record. It is empty if the record ends first."""
    codec = _codec_of(kind)

    def read(source: BytesIO) -> Any:
        has_ended = source.tell() == len(source.getvalue())
        return codec.read(BytesIO(b"\0") if has_ended else source)

    return Codec(read, codec.write)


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
        return _mapped(_list(in_order(args, lambda *pair: pair)), dict, dict.items)
    if origin is tuple:
        return in_order(args, lambda *parts: parts)
    if NoneType in args:
        return _option(_codec_of(args[0]))
    if kind in _PLAIN:
        return _PLAIN[kind]
    return _variants(kind) if Choice in kind.__bases__ else _fields(kind)


def encode(kind: type[T], value: T) -> bytes:
    """The bytes of `value`."""
    return _codec_of(cast(Any, kind)).write(value)


def take(kind: type[T], source: BytesIO) -> T:
    """Reads one value, and leaves the rest."""
    return cast(T, _codec_of(cast(Any, kind)).read(source))


def decode(kind: type[T], data: bytes) -> T:
    """Reads the value that `data` begins with. A newer server may have put more after it."""
    return take(kind, BytesIO(data))
