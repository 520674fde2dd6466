"""The columns of blocks that a client has been sent."""

from functools import cache
from io import BytesIO
from itertools import product
from typing import get_args

import lz4.block

from ..wire import messages
from ..wire._codec import DecodeError, decode, take
from ..wire.space import Vec
from ..wire.words import Block

_BLOCKS: tuple[Block, ...] = get_args(Block)
_SECTIONS = 20
_VOLUME = 4096
# The columns that the server sends, as offsets from the player's own.
_IN_VIEW = [(x, z) for x, z in product(range(-4, 5), repeat=2) if x * x + z * z <= 20]


class Terrain:
    def __init__(self) -> None:
        self.border = 0
        # A section is one byte a cell. It is never changed in place, so plain ones are shared.
        self._columns: dict[tuple[int, int], list[bytes]] = {}

    def block(self, x: int, y: int, z: int) -> Block:
        """A column that has not come is bedrock, so that nothing walks or looks into it."""
        column = self._columns.get((x >> 4, z >> 4))
        if column is None or not self._inside(x, z):
            return "bedrock"
        return _BLOCKS[column[y >> 4][_index(x, y, z)]] if 0 <= y >> 4 < _SECTIONS else "air"

    def surrounds(self, pos: Vec) -> bool:
        """Whether the column at `pos` and its neighbours have come."""
        x, _, z = pos.cell()
        near = product((x - 16, x, x + 16), (z - 16, z, z + 16))
        return all((x >> 4, z >> 4) in self._columns for x, z in near if self._inside(x, z))

    def fills_view(self, x: int, z: int) -> bool:
        """Whether all has come that the server sends to a player in the column `x`, `z`."""
        inside = range(-self.border >> 4, (self.border + 15) >> 4)
        wanted = ((x + east, z + south) for east, south in _IN_VIEW)
        return all((x, z) in self._columns for x, z in wanted if x in inside and z in inside)

    def apply(self, update: messages.TerrainUpdate) -> None:
        match update:
            case messages.Column(at, compressed):
                self._columns[at.x, at.z] = _decompress(compressed)
            case messages.Unload(at):
                self._columns.pop((at.x, at.z), None)
            case messages.Edits(edits):
                for (x, y, z), block in edits:
                    column = self._columns.get((x >> 4, z >> 4))
                    if column and 0 <= y >> 4 < _SECTIONS:
                        cells = bytearray(column[y >> 4])
                        cells[_index(x, y, z)] = _BLOCKS.index(block)
                        column[y >> 4] = bytes(cells)

    def _inside(self, x: int, z: int) -> bool:
        return -self.border <= x < self.border and -self.border <= z < self.border


def _index(x: int, y: int, z: int) -> int:
    return (y & 15) << 8 | (z & 15) << 4 | x & 15


def _decompress(compressed: bytes) -> list[bytes]:
    try:
        record = lz4.block.decompress(compressed, messages.SERVER_FRAME_BYTES)
    except lz4.block.LZ4BlockError as error:
        raise DecodeError(f"a column is not an LZ4 block: {error}") from error
    source = BytesIO(decode(bytes, record))
    return [_unpack(take(messages.Section, source)) for _ in range(_SECTIONS)]


@cache
def _filled(block: Block) -> bytes:
    return bytes([_BLOCKS.index(block)]) * _VOLUME


def _unpack(section: messages.Section) -> bytes:
    palette = bytes(_BLOCKS.index(block) for block in section.palette)
    bits = next((bits for bits in (0, 1, 2, 4) if len(palette) <= 1 << bits), 8)
    if not palette or len(section.indices) != bits * _VOLUME // 8:
        raise DecodeError("a section's indices are the wrong size for its palette")
    if bits == 0:
        return _filled(section.palette[0])
    cells, per_byte, mask = bytearray(_VOLUME), 8 // bits, (1 << bits) - 1
    for place in range(per_byte):
        indices = bytes(byte >> place * bits & mask for byte in range(256))
        cells[place::per_byte] = section.indices.translate(indices)
    if max(cells) >= len(palette):
        raise DecodeError("a section has an index beyond its palette")
    return bytes(cells.translate(palette.ljust(256)))
