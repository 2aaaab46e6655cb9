//! A flatbuffer's tables, from their fields by slot.

use flatbuffers::{FlatBufferBuilder, Push, UnionWIPOffset, WIPOffset};

pub(super) type Offset = WIPOffset<UnionWIPOffset>;

#[derive(Clone, Copy)]
pub(super) enum Field {
    Byte(u8),
    /// An integer or a float.
    Word(u32),
    Child(Offset),
}

pub(super) fn table(
    file: &mut FlatBufferBuilder,
    fields: impl IntoIterator<Item = (u16, Field)>,
) -> Offset {
    let start = file.start_table();
    for (slot, field) in fields {
        let place = flatbuffers::field_index_to_field_offset(slot);
        match field {
            Field::Byte(value) => file.push_slot_always(place, value),
            Field::Word(value) => file.push_slot_always(place, value),
            Field::Child(child) => file.push_slot_always(place, child),
        }
    }
    file.end_table(start).as_union_value()
}

pub(super) fn vector<T: Push<Output: 'static>>(file: &mut FlatBufferBuilder, items: &[T]) -> Field {
    Field::Child(file.create_vector(items).as_union_value())
}

/// A tensor's data, which starts where a 64-bit value may.
pub(super) fn aligned(file: &mut FlatBufferBuilder, data: &[u8]) -> Field {
    file.push(0_u64);
    for _ in data.len()..data.len().next_multiple_of(8) {
        file.push(0_u8);
    }
    vector(file, data)
}
