//! OpenCL's format strings, in the terms of CUDA's.

/// What a format says about one argument.
#[derive(Clone, Copy, Default)]
pub(super) struct Conversion {
    /// The elements of a vector to print; 0 for a scalar.
    pub(super) lanes: u8,
    pub(super) is_signed: bool,
    /// `hh`, which CUDA lacks.
    pub(super) is_byte: bool,
}

/// Takes from the start of `text` the bytes that are among `allowed`.
fn take<'a>(text: &mut &'a [u8], allowed: &[u8]) -> &'a [u8] {
    let (taken, rest) = text.split_at(text.iter().take_while(|byte| allowed.contains(byte)).count());
    *text = rest;
    taken
}

/// `format` with each `%v4hld` as `%d,%d,%d,%d`, and a conversion for each argument.
pub(super) fn for_cuda(mut format: &[u8]) -> (Vec<u8>, Vec<Conversion>) {
    let (mut text, mut conversions) = (Vec::new(), Vec::new());
    while let Some((&byte, rest)) = format.split_first() {
        format = rest;
        if byte != b'%' {
            text.push(byte);
            continue;
        }
        let layout = take(&mut format, b"-+ #0123456789.*");
        let lanes = str::from_utf8(take(&mut format, b"v0123456789"))
            .ok()
            .and_then(|it| it.get(1..)?.parse().ok())
            .unwrap_or(0);
        let length = take(&mut format, b"hl");
        let (letter, rest) = format.split_at(format.len().min(1));
        format = rest;
        // A width or a precision may be an argument too.
        conversions.extend(layout.iter().filter(|&&byte| byte == b'*').map(|_| Conversion::default()));
        if letter != b"%" {
            conversions.push(Conversion { lanes, is_signed: matches!(letter, b"d" | b"i"), is_byte: length == b"hh" });
        }
        let is_integer = letter.iter().any(|letter| b"diouxX".contains(letter));
        let kept = if is_integer && !matches!(length, b"hh" | b"hl") { length } else { b"" };
        text.extend(vec![[b"%", layout, kept, letter].concat(); lanes.max(1).into()].join(&b','));
    }
    (text, conversions)
}
