//! A constant as text: its numbers in the order that they lie in memory, with commas between.

use inkpass::ir::{Type, TypeKind, Value};
use inkpass::{Error, Result};

/// The parts of an aggregate or a vector, or nothing for a number.
fn parts(value: Value<'_>) -> Option<Vec<Value<'_>>> {
    let ty = value.ty();
    let count = if ty.kind() == TypeKind::Struct { ty.members().len() as u64 } else { ty.length()? };
    Some((0..count).filter_map(|index| value.constant_element(index as u32)).collect())
}

/// The numbers in `value`. The compiler's padding is `undef`, and is none.
fn numbers(value: Value<'_>) -> Vec<Value<'_>> {
    let (mut pending, mut all) = (vec![value], Vec::new());
    while let Some(value) = pending.pop() {
        match parts(value) {
            _ if value.is_undefined() => {}
            Some(parts) => pending.extend(parts.into_iter().rev()),
            None => all.push(value),
        }
    }
    all
}

pub(super) fn show(value: Value<'_>, is_unsigned: bool) -> String {
    let one = |number: Value<'_>| match (number.as_f64(), number.as_u64(), number.as_i64()) {
        // The shortest text that means a `float` is shorter than that of the same `double`.
        (Some(float), ..) if f64::from(float as f32) == float && number.ty().to_string() != "double" => {
            (float as f32).to_string()
        }
        (Some(float), ..) => float.to_string(),
        (_, Some(unsigned), _) if is_unsigned => unsigned.to_string(),
        (_, _, Some(signed)) => signed.to_string(),
        _ => number.to_string(),
    };
    numbers(value).into_iter().map(one).collect::<Vec<_>>().join(",")
}

/// A constant like `default`, with the numbers in `text`. Braces are allowed, and mean nothing.
pub(super) fn parse<'ir>(default: Value<'ir>, text: &str) -> Result<Value<'ir>> {
    let words: Vec<_> =
        text.split(|c: char| c.is_whitespace() || ",{}".contains(c)).filter(|it| !it.is_empty()).collect();
    let wanted = numbers(default).len();
    if words.len() != wanted {
        return Err(Error::new(format!("it has {wanted} numbers, and {} are given", words.len())));
    }
    rebuild(default, &mut words.into_iter())
}

fn rebuild<'a, 'ir>(default: Value<'ir>, words: &mut impl Iterator<Item = &'a str>) -> Result<Value<'ir>> {
    let ty = default.ty();
    if default.is_undefined() {
        return Ok(default);
    }
    if let Some(parts) = parts(default) {
        let parts: Result<Vec<_>> = parts.into_iter().map(|part| rebuild(part, words)).collect();
        return Ok(ty.constant(&parts?)?);
    }
    let word = words.next().unwrap_or_default();
    let number = match ty.int_bits().filter(|&bits| bits <= 64) {
        // The IR does not say whether it has a sign, so either reading is taken.
        Some(bits) => {
            integer(word).filter(|it| (-(1 << (bits - 1))..1 << bits).contains(it)).map(|it| ty.int(it as i64))
        }
        None => float(word, ty).map(Ok),
    };
    number.and_then(Result::ok).ok_or_else(|| Error::new(format!("`{word}` is no `{ty}`")))
}

/// None for a number that is too large for the type.
fn float<'ir>(word: &str, ty: Type<'ir>) -> Option<Value<'ir>> {
    let exact: f64 = word.parse().or_else(|_| word.trim_end_matches('f').parse()).ok()?;
    ty.float(exact).ok().filter(|rounded| rounded.as_f64().is_none_or(|it| it.is_finite() == exact.is_finite()))
}

fn integer(word: &str) -> Option<i128> {
    match (word, word.strip_prefix("0x")) {
        ("true", _) => Some(1),
        ("false", _) => Some(0),
        (_, Some(digits)) => i128::from_str_radix(digits, 16).ok(),
        _ => word.parse().ok(),
    }
}
