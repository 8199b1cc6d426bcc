use crate::transform;

fn lookup(attributes: &str) -> String {
    format!(
        "define i32 @lookup(i128 %x) {attributes} {{
        entry:
          switch i128 %x, label %other [ i128 7, label %join  i128 -1, label %side  i128 0, label %join
                                         i128 18446744073709551616, label %side  i128 3, label %other ]
        side:
          switch i128 %x, label %join []
        other:
          ret i32 0
        join:
          %result = phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %side ]
          ret i32 %result
        }}"
    )
}

#[test]
fn each_value_goes_where_it_did() {
    for (x, expected) in [("7", 1), ("0", 1), ("-1", 2), ("18446744073709551616", 2), ("3", 0), ("8", 0), ("-2", 0)] {
        let ir = lookup("") + &format!("define i32 @main() {{\n %r = call i32 @lookup(i128 {x})\n ret i32 %r\n}}");
        let after = transform("function(switch-to-branches),cgscc(inline)", &ir).after;
        assert!(after.split_once("@main").unwrap().1.contains(&format!("ret i32 {expected}\n")), "{x}: {after}");
    }
}

#[test]
fn no_switch_is_left_even_in_an_optnone_function() {
    assert!(!transform("switch-to-branches", &lookup("noinline optnone")).after.contains("switch"));
}
