//! Symbols as their source spells them.

use inkpass::ir::demangle;
use inkpass_gpu::TWIN_SUFFIX;
use rustc_hash::FxHashSet;

use crate::bounds::shortened;

/// None if `symbol` is not mangled.
pub(crate) fn readable(symbol: &str) -> Option<String> {
    let demangled = |symbol: &str| Some(demangle(symbol)).filter(|text| text != symbol);
    // A twin's suffix is no part of any mangling, though it may read as the end of one.
    let of_twin = || {
        let (stem, number) = symbol.rsplit_once(TWIN_SUFFIX)?;
        Some(format!("{} {}{number}", demangled(stem)?, &TWIN_SUFFIX[1..]))
    };
    let text = demangled(symbol).or_else(of_twin)?;
    // A SYCL kernel has the symbol of its type's name.
    Some(text.trim_start_matches("typeinfo name for ").replace("sycl::_V1::", "sycl::"))
}

/// The mangled names in some texts, each once. The page's script finds them in the same way.
#[derive(Default)]
pub(crate) struct Dictionary<'a> {
    seen: FxHashSet<&'a str>,
    pub(crate) entries: Vec<(&'a str, String)>,
}

impl<'a> Dictionary<'a> {
    pub(crate) fn read(&mut self, text: &'a str) {
        let is_in_symbol = |c: char| c.is_ascii_alphanumeric() || "_$.".contains(c);
        for (start, _) in text.match_indices("_Z").chain(text.match_indices("_R")) {
            if text[..start].ends_with(is_in_symbol) {
                continue;
            }
            let symbol = text[start..].split(|c| !is_in_symbol(c)).next().unwrap_or_default().trim_end_matches('.');
            if self.seen.insert(symbol)
                && let Some(text) = readable(symbol)
            {
                self.entries.push((symbol, shortened(&text)));
            }
        }
    }
}
