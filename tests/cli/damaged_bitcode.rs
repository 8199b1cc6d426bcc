//! LLVM's reader is not hardened, and the tool must outlive it.

use proptest::prelude::*;

use crate::support::*;

#[test]
fn a_flipped_bit_gives_a_whole_output_or_a_message() {
    let folder = Folder::new();
    let sound = folder.run("kernel.ll -passes=debugify").quiet();
    let outcome = inkpass_tests::seeded(100).run(&(0..sound.len() * 8).no_shrink(), |bit| {
        let (folder, mut damaged) = (Folder::new(), sound.clone());
        damaged[bit / 8] ^= 1 << (bit % 8);
        folder.write("damaged.bc", damaged);
        let ran = folder.run("-passes=gpu-lower damaged.bc -o out.bc --memory-limit=1G --timeout=60");
        if ran.status == Some(0) {
            folder.run("out.bc -disable-output").quiet();
        } else {
            prop_assert!(matches!(ran.status, Some(1 | 70)) && ran.stderr.contains("damaged.bc"), "{ran}");
            prop_assert_eq!(folder.list("."), ["damaged.bc", "kernel.ll", "trigger.ll"]);
        }
        Ok(())
    });
    outcome.unwrap();
}
