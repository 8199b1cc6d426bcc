//! Generated code as text, a function at a time.

use inkpass::Result;
use inkpass::codegen::Machine as BackEnd;
use object::LittleEndian;
use object::elf::{FileHeader64, SHT_SYMTAB, STT_FUNC};
use object::read::elf::{FileHeader, SectionHeader, Sym};

/// Each function of the back end's PTX or AMD assembly, without the lines that only debuggers read.
pub(super) fn of_assembly(assembly: &[u8]) -> Vec<(String, String)> {
    const FOR_DEBUGGERS: [&str; 6] = ["\t.loc\t", "\t.file\t", "\t.cfi_", "\t;DEBUG_", ".Ltmp", "$L__tmp"];
    let (mut all, mut open) = (Vec::new(), None::<(String, String)>);
    for line in String::from_utf8_lossy(assembly).lines() {
        if let Some((_, name)) = line.split_once("-- Begin function ") {
            open = Some((name.to_owned(), String::new()));
        } else if line.contains("-- End function") || line.starts_with("\t.section\t.rodata") {
            all.extend(open.take());
        } else if let Some((_, text)) = &mut open
            && !FOR_DEBUGGERS.iter().any(|start| line.starts_with(start))
        {
            text.extend([line, "\n"]);
        }
    }
    all
}

/// Each function of an object, disassembled.
pub(super) fn of_object(object: &[u8], back_end: &BackEnd) -> Result<Vec<(String, String)>> {
    let mut all = Vec::new();
    for (name, code) in functions(object).unwrap_or_default() {
        all.push((String::from_utf8_lossy(name).into_owned(), back_end.disassemble(code)?));
    }
    Ok(all)
}

fn functions(elf: &[u8]) -> Option<Vec<(&[u8], &[u8])>> {
    let sections = FileHeader64::<LittleEndian>::parse(elf).ok()?.sections(LittleEndian, elf).ok()?;
    let symbols = sections.symbols(LittleEndian, elf, SHT_SYMTAB).ok()?;
    let mut all = Vec::new();
    for (index, symbol) in symbols.enumerate().filter(|(_, symbol)| symbol.st_type() == STT_FUNC) {
        let Some(section) = symbols.symbol_section(LittleEndian, symbol, index).ok()? else { continue };
        let bytes = sections.section(section).ok()?.data(LittleEndian, elf).ok()?;
        let (start, size) = (symbol.st_value(LittleEndian) as usize, symbol.st_size(LittleEndian) as usize);
        all.push((symbols.symbol_name(LittleEndian, symbol).ok()?, bytes.get(start..)?.get(..size)?));
    }
    Some(all)
}
