//! Links each example at its board's address.

use std::env;

const LOAD_ADDRESSES: [(&str, u32); 9] = [
    ("VIRT_A7", 0x4010_0000),
    ("GAMECUBE", 0x8000_4000),
    ("WII", 0x8000_4000),
    ("PI1", 0x8000),
    ("MPCORE", 0x1_0000),
    ("MALTA_74K", 0x8010_0000),
    ("3DS", 0x10_0000),
    ("VITA", 0x8100_0000),
    ("WIIU", 0x0200_0000),
];

fn main() -> Result<(), &'static str> {
    let mut chosen = LOAD_ADDRESSES
        .iter()
        .filter(|(board, _)| env::var_os(format!("CARGO_FEATURE_{board}")).is_some());
    let (Some((_, address)), None) = (chosen.next(), chosen.next()) else {
        return Err("enable one board's feature, as `cargo xtask build BOARD EXAMPLE` does");
    };
    println!("cargo::rerun-if-changed=link.x");
    println!("cargo::rustc-link-arg=--defsym=__load_address={address:#x}");
    println!(
        "cargo::rustc-link-arg=-T{}/link.x",
        env!("CARGO_MANIFEST_DIR")
    );
    Ok(())
}
