use crate::transform;

/// The names of the values that `hoist-loads` moves out of a loop with this body.
fn hoisted(body: &str) -> String {
    let ir = format!(
        "declare void @anything()
        define void @f(ptr noalias %in, ptr noalias %out, ptr align 8 dereferenceable(8) %known, i64 %n, i1 %flag) {{
        entry:
          br label %loop
        loop:
          %i = phi i64 [ 0, %entry ], [ %next, %latch ]
          {body}
          br label %latch
        latch:
          %next = add i64 %i, 1
          %more = icmp ult i64 %next, %n
          br i1 %more, label %loop, label %exit
        exit:
          ret void
        }}"
    );
    let after = transform("hoist-loads", &ir).after;
    let entry = after.split("entry:").nth(1).unwrap().split("\nloop:").next().unwrap();
    Vec::from_iter(entry.lines().filter_map(|line| Some(line.trim().split_once(" = ")?.0))).join(" ")
}

#[test]
fn a_load_takes_its_address_along_and_nothing_else() {
    let body = "%twice = shl i64 %n, 1
        %unrelated = add i64 %n, 7
        %address = getelementptr i32, ptr %in, i64 %twice
        %x = load i32, ptr %address
        store i32 %x, ptr %out";
    assert_eq!(hoisted(body), "%twice %address %x");
}

#[test]
fn a_chain_of_loads_is_followed() {
    assert_eq!(hoisted("%p = load ptr, ptr %in\n %x = load i32, ptr %p\n store i32 %x, ptr %out"), "%p %x");
}

#[test]
fn a_load_that_may_change_stays() {
    assert_eq!(hoisted("%x = load i32, ptr %in\n store i32 0, ptr %in"), "");
    assert_eq!(hoisted("%x = load i32, ptr %known\n call void @anything()"), "");
    assert_eq!(hoisted("%x = load volatile i32, ptr %in"), "");
    assert_eq!(hoisted("%x = load atomic i32, ptr %in acquire, align 4"), "");
    assert_eq!(hoisted("%p = getelementptr i32, ptr %in, i64 %i\n %x = load i32, ptr %p"), "");
}

#[test]
fn a_load_that_may_not_run_moves_only_if_it_cannot_fault() {
    let guarded = |loads: &str| hoisted(&format!("br i1 %flag, label %side, label %latch\nside:\n{loads}"));
    assert_eq!(guarded("%x = load i32, ptr %in\n %y = load i32, ptr %known"), "%y");
    // What the metadata says of `%p` holds only when `%flag` does.
    let chain = "%p = load ptr, ptr %known, !dereferenceable !{i64 4}, !align !{i64 4}\n %x = load i32, ptr %p";
    assert_eq!(guarded(chain), "%p");
}

#[test]
fn a_load_leaves_a_whole_nest() {
    let body = "br label %inner
        inner:
          %x = load i32, ptr %in
          store i32 %x, ptr %out
          br i1 %flag, label %inner, label %done
        done:";
    assert_eq!(hoisted(body), "%x");
}
