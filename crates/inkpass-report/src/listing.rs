//! A function's text as diffs show it: without the numbers that change when any other function does.

/// The text of each definition in a printed module or function, in order.
pub(crate) fn definitions(printed: &str) -> Vec<String> {
    let (mut all, mut open) = (Vec::new(), None::<String>);
    let mut previous = "";
    for line in printed.split('\n') {
        if line.starts_with("define ") {
            open =
                Some(if previous.starts_with("; Function Attrs:") { format!("{previous}\n") } else { String::new() });
        }
        previous = line;
        let Some(text) = open.as_mut().filter(|_| !line.starts_with("    #dbg_")) else { continue };
        push_without_numbers(line, text);
        if line == "}" {
            all.extend(open.take());
        }
    }
    all
}

pub(crate) fn digits_at(bytes: &[u8], start: usize) -> usize {
    let mut end = start;
    while end < bytes.len() && bytes[end].is_ascii_digit() {
        end += 1;
    }
    end - start
}

/// Drops comments, `!dbg`, and the numbers of metadata and attribute groups. A quote in a string is written `\22`.
fn push_without_numbers(line: &str, to: &mut String) {
    let bytes = line.as_bytes();
    let (mut at, mut kept, mut is_quoted) = (0, 0, false);
    while at < bytes.len() {
        match bytes[at] {
            b'"' => is_quoted = !is_quoted,
            b';' if !is_quoted => break,
            // A group that is newer than the printer.
            b'#' if !is_quoted && line[at..].starts_with("#-1") => {
                to.push_str(line[kept..at].trim_end());
                at += 2;
                kept = at + 1;
            }
            b'!' | b'#' if !is_quoted && digits_at(bytes, at + 1) > 0 => {
                let before = line[kept..at].trim_end();
                to.push_str(before.strip_suffix(" !dbg").map_or(before, |rest| rest.trim_end_matches(',')));
                at += digits_at(bytes, at + 1);
                kept = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    to.push_str(line[kept..at].trim_end());
    to.push('\n');
}
