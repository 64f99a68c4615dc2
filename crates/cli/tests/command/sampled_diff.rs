//! `diff --samples`.

use object::Architecture::Arm;

use super::compiled::program;
use super::*;

/// A run with so many samples in `a`, which is at this address, and in `b`.
fn sampled(period: u32, lost: u32, samples: [(u32, usize); 2]) -> String {
    let at = samples.map(|(address, times)| vec![format!("{address:x}"); times]);
    let at = at.concat().join(",");
    boot(&[
        format!("sampling event=cycles period={period}"),
        format!("samples of=1 before=0 lost={lost} at={at}"),
    ])
}

/// Compares two builds, each a log with its ELF file.
fn diff_builds(old: (&str, &[u8]), new: (&str, &[u8]), options: &str) -> Ran {
    let files = [
        ("old", old.0.as_bytes()),
        ("new", new.0.as_bytes()),
        ("1", old.1),
        ("2", new.1),
    ];
    run(
        &format!("diff old new --samples --old-elf 1 --new-elf 2 {options}"),
        &files,
    )
}

/// In the new build the functions have changed places.
fn compare(old: [usize; 2], new: [usize; 2], (period, lost): (u32, u32), options: &str) -> Ran {
    let elf =
        |[first, second]: [&str; 2]| program(Arm, &[(first, &[0], None), (second, &[0], None)]);
    let old = sampled(1000, 0, [(0x100, old[0]), (0x200, old[1])]);
    let new = sampled(period, lost, [(0x200, new[0]), (0x100, new[1])]);
    diff_builds((&old, &elf(["a", "b"])), (&new, &elf(["b", "a"])), options)
}

#[test]
fn a_change_is_told_from_noise() {
    let ran = compare([2000, 10], [2600, 20], (1000, 0), "--fail-above 5");
    has(
        &ran.out,
        "2,000 2,600 +30.00% a OVER THE LIMIT 10 20 +100.00% b noise",
    );
    ran.ends(
        1,
        "FAIL: 3 figures compared, 2 changed by more than noise, 2 up by more than 5%",
    );
    compare([2000, 10], [2150, 20], (1000, 0), "--fail-above 5")
        .shows("PASS: 3 figures compared, 0 changed");
    compare([2000, 0], [1000, 50], (1000, 0), "").shows("-50.00% a CHANGED 0 50 from 0 b CHANGED");
}

#[test]
fn a_sample_stands_for_its_period() {
    let json = compare([2000, 500], [1000, 500], (2000, 0), "--format json").json();
    let change = |at: usize| {
        ["function", "change_percent", "verdict"].map(|key| json["changes"][at][key].clone())
    };
    assert_eq!(change(1), [json!("b"), json!(100.0), json!("changed")]);
    assert_eq!(change(2), [json!("a"), json!(0.0), json!("noise")]);
}

#[test]
fn lost_or_missing_samples_are_not_compared() {
    compare([900, 10], [900, 10], (1000, 9), "").shows("9 samples lost on the device");
    compare([900, 10], [900, 10], (1000, 10), "")
        .ends(2, "new: not comparable: it has lost over 1%");
    compare([900, 10], [0, 0], (1000, 0), "--format csv").ends(2, "not-comparable");
    compare([1, 1], [1, 1], (1000, 0), "--event other")
        .refused("neither log has samples of `other`");
    diff(V1, V1, "--samples").refused("--old-elf");
}

#[test]
fn a_few_lost_samples_may_hide_a_reset() {
    let at = ["100"; 200].join(",");
    let whole = boot(&[
        "sampling hz=1000".into(),
        "samples of=1 before=0 lost=0 at=100".into(),
        format!("samples of=1 before=1 lost=0 at={at}"),
    ]);
    let (holed, elf) = (without(&whole, &[3]), program(Arm, &[("a", &[0], None)]));
    let files = [
        ("old", whole.as_bytes()),
        ("new", holed.as_bytes()),
        ("elf", &elf),
    ];
    let line = "diff old new --samples --old-elf elf --new-elf elf --fail-above 5";
    run(line, &files).ends(2, "lost lines may hide a reset");
}

#[test]
fn a_compilers_copy_is_its_function() {
    let gate = |function: &str, copies: [&str; 2]| {
        let old = sampled(1000, 0, [(0x100, 500), (0x100, 500)]);
        let new = sampled(1000, 0, [(0x100, 500), (0x200, 500)]);
        let old_elf = program(Arm, &[(function, &[0], None)]);
        let new_elf = program(Arm, &[(copies[0], &[0], None), (copies[1], &[0], None)]);
        diff_builds((&old, &old_elf), (&new, &new_elf), "--fail-above 5")
    };
    for (symbol, name) in [("mix", "mix"), ("_ZL3mixii", "mix(int, int)")] {
        for suffixes in [
            [".constprop.0", ".constprop.12"],
            ["", ".cold"],
            [".part.0", ".cold.1"],
            [".isra.0", ".constprop.0.isra.0.cold"],
        ] {
            let [first, second] = suffixes.map(|suffix| format!("{symbol}{suffix}"));
            gate(symbol, [&first, &second]).shows(&format!("1,000 1,000 0 {name} noise"));
        }
    }
    for other in ["mix_cold", "mix.colder", "mix.0"] {
        gate("mix", ["mix", other]).ends(1, &format!("{other} OVER THE LIMIT"));
    }
}
