//! Packed terrain behaves as a plain array does.

use crate::{for_all, future};
use proptest::collection::vec;
use proptest::sample::select;
use secondwind_protocol::{Block, BlockPos, Column, Section, codec};
use strum::VariantArray;

#[test]
fn a_section_holds_what_a_plain_array_would() {
    let edits = vec((0..Section::VOLUME, select(Block::VARIANTS)), 0..40);
    for_all((select(Block::VARIANTS), edits), |(fill, edits)| {
        let (mut section, mut plain) = (Section::filled(fill), [fill; Section::VOLUME]);
        for (cell, block) in edits {
            section.set(cell, block);
            plain[cell] = block;
        }
        let sent: Section = codec::decode(&codec::encode(&section)).unwrap().unwrap();
        for copy in [section, sent, Section::pack(&plain)] {
            assert!((0..Section::VOLUME).map(|cell| copy.get(cell)).eq(plain));
        }
    });
}

#[test]
fn a_column_keeps_each_edit_in_its_own_cell_through_compression() {
    for_all((-99..99, -9..330, -99..99), |(x, y, z)| {
        let mut column = Column { sections: std::array::from_fn(|_| Section::filled(Block::Air)) };
        let pos = BlockPos::new(x, y, z);
        column.set(pos, Block::Lava);
        let column = Column::decompress(&column.compress()).unwrap();
        let lava = pos.column().zone().cells().filter(|&cell| column.get(cell) == Block::Lava);
        assert!(lava.eq(pos.in_bounds(100).then_some(pos)));
    });
}

#[test]
fn a_section_whose_indices_do_not_fit_its_palette_is_refused() {
    let decode = |palette: &[Block], indices: Vec<u8>| {
        codec::decode::<Section>(&future::record(&codec::encode(&(palette, indices))))
    };
    let three = [Block::Air, Block::Stone, Block::Dirt];
    assert!(decode(&three, vec![0b10_01_00_10; 1024]).is_ok());
    assert!(decode(&three, vec![0b11; 1024]).is_err());
    assert!(decode(&three, vec![0; 512]).is_err());
    assert!(decode(&[], vec![]).is_err());
}
