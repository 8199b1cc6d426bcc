//! AMD's metadata, which describes all of a code object's kernels in one note.
//!
//! Each unit's object has a note of its own, and the linker would only put them end to end.

use object::elf::{FileHeader64, SHT_NOTE, SectionHeader64};
use object::read::elf::{FileHeader, SectionHeader};
use object::{LittleEndian, pod};
use rmpv::Value;

const NT_AMDGPU_METADATA: u32 = 32;
/// With its NUL, and padded to a word.
const OWNER: &[u8; 8] = b"AMDGPU\0\0";
const KERNELS: &str = "amdhsa.kernels";

/// The metadata of an object or a code object, in MessagePack.
pub(super) fn metadata(elf: &[u8]) -> Option<&[u8]> {
    let sections = FileHeader64::<LittleEndian>::parse(elf).ok()?.sections(LittleEndian, elf).ok()?;
    let notes = sections.iter().filter_map(|section| section.notes(LittleEndian, elf).ok()?).flatten();
    Some(notes.map_while(Result::ok).find(|note| note.n_type(LittleEndian) == NT_AMDGPU_METADATA)?.desc())
}

/// Gives the first of `objects` the metadata of all, and takes it from the others. None if one has none.
pub(super) fn gather(objects: &mut [Vec<u8>]) -> Option<()> {
    let (mut entries, mut kernels) = (Vec::<(Value, Value)>::new(), Vec::new());
    for object in objects.iter() {
        let Value::Map(own) = rmpv::decode::read_value(&mut metadata(object)?).ok()? else { return None };
        for (key, value) in own {
            match value {
                Value::Array(more) if key.as_str() == Some(KERNELS) => kernels.extend(more),
                // The version, the target and the formats of `printf` are the same wherever they stand.
                _ if entries.iter().any(|(known, _)| *known == key) => {}
                _ => entries.push((key, value)),
            }
        }
    }
    entries.insert(0, (KERNELS.into(), Value::Array(kernels)));
    let mut description = Vec::new();
    rmpv::encode::write_value(&mut description, &Value::Map(entries)).ok()?;
    let header = [OWNER.len() as u32 - 1, u32::try_from(description.len()).ok()?, NT_AMDGPU_METADATA];
    let mut note = [header.map(u32::to_le_bytes).as_flattened(), OWNER, &description].concat();
    note.resize(note.len().next_multiple_of(4), 0);
    for object in objects {
        replace_note(object, &std::mem::take(&mut note))?;
    }
    Some(())
}

fn replace_note(object: &mut Vec<u8>, note: &[u8]) -> Option<()> {
    let header = FileHeader64::<LittleEndian>::parse(&object[..]).ok()?;
    let (table, count) = (header.e_shoff(LittleEndian), header.shnum(LittleEndian, &object[..]).ok()?);
    let start = object.len().next_multiple_of(8);
    object.resize(start, 0);
    object.extend_from_slice(note);
    let table = object.get_mut(usize::try_from(table).ok()?..)?;
    let (sections, _) = pod::slice_from_bytes_mut::<SectionHeader64<LittleEndian>>(table, count).ok()?;
    // The other note of an object, `.note.GNU-stack`, is not of this type.
    let section = sections.iter_mut().find(|section| section.sh_type(LittleEndian) == SHT_NOTE)?;
    section.sh_offset.set(LittleEndian, start as u64);
    section.sh_size.set(LittleEndian, note.len() as u64);
    Some(())
}
