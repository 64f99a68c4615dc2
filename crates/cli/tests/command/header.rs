//! `plan --format c`, as text. `cargo xtask ci inline` compiles and runs what it prints.

use tickmark::catalog::CoreInfo;

use super::{Ran, command, has, into_closed_pipe, run};

fn header(core: &str, rest: &str) -> Ran {
    run(&format!("plan --format c --core {core} {rest}"), &[])
}

/// With one last argument, which may hold anything.
fn header_with(line: &str, last: &str) -> Ran {
    let (mut command, _directory) = command(&format!("plan --format c --core pi1 {line}"), &[]);
    Ran::of(command.arg(last))
}

fn guard(text: &str) -> &str {
    text.lines()
        .find(|line| line.starts_with("#ifndef"))
        .unwrap()
}

#[test]
fn it_first_says_what_it_leaves_to_the_archive() {
    let text = header("wii", "cycles,instructions --name frame").ok();
    has(
        text.lines().nth(2).unwrap(),
        "It leaves to tickmark's archive",
    );
    has(&text, "frame_window frame_start(void)");
    has(&text, "void frame_stop(frame_window *w)");
    has(&text, "frame_counts frame_read(const frame_window *w)");
    header("wii", "cycles").shows("counters_window counters_start(void)");
}

#[test]
fn it_says_which_counts_are_in_doubt() {
    header("cortex_a9", "instructions").shows("approximate");
    header("pi1", "r30").shows("c.value[0] is r30. Not in the core's table");
    header("mips_24k", "cycles:u").shows("May ignore the mode bits");
    assert!(!header("pi2", "instructions").ok().contains("approximate"));
}

#[test]
fn the_command_in_its_comment_writes_it_again() {
    for (core, rest) in [
        ("gamecube", "r1:counter=3,Instructions l1-dcache-misses"),
        ("pi2", "cycles:k,cycles:u,cycles:counter=3,r7f"),
        ("Switch", "cycles:u,instructions"),
        ("pi4", "cycles,r3ff"),
        ("mips32", "r45:counter=1,instructions:e:s --counters 2"),
    ] {
        let text = header(core, rest).ok();
        let (_, line) = text.split_once("Written by: tickmark ").unwrap();
        run(line.lines().next().unwrap(), &[]).prints(&text);
    }
}

#[test]
fn only_the_same_header_shares_a_guard() {
    let texts = [
        "cycles --name a",
        "cycles --name A",
        "instructions --name a",
    ];
    let [first, other_name, other_list] = texts.map(|rest| header("pi1", rest).ok());
    assert_ne!(guard(&first), guard(&other_name));
    assert_ne!(guard(&first), guard(&other_list));
}

#[test]
fn a_list_that_needs_passes_is_refused_with_each_pass() {
    let ran = header("gekko", "cycles,L1_DCACHE_MISSES,DTLB_MISSES");
    ran.warns("need 2 passes");
    ran.refused("with each: cycles,L1_DCACHE_MISSES DTLB_MISSES");
    header("gekko", "cycles:k,instructions:u").refused("need 2 passes");
    header("armv7", "instructions,branches --counters 1").refused("need 2 passes");
}

#[test]
fn a_machine_whose_applications_cannot_reach_the_registers_is_refused() {
    for (machine, core) in [
        ("3DS", "arm11mpcore"),
        ("vita", "cortex_a9"),
        ("WiiU", "espresso"),
    ] {
        let ran = header(machine, "cycles");
        ran.warns(&format!("cargo xtask dist {}", machine.to_lowercase()));
        ran.refused(&format!("give --core {core}"));
        header(core, "cycles").shows("TICKMARK_PRIVILEGED");
    }
}

#[test]
fn an_aarch64_header_has_wide_values_and_the_switchs_names_its_setting() {
    header("pi4", "cycles").shows("uint64_t value[1];");
    header("pi2", "cycles").shows("uint32_t value[1];");
    header("switch", "cycles").shows("enable_user_pmu_access=1");
    header("cortex_a57", "cycles").shows("define TICKMARK_USER_MODE");
}

#[test]
fn a_count_that_it_could_not_give_is_refused() {
    header("pi1", "cycles,LLC-load-misses").refused("`tickmark list arm1176` shows its presets");
    header("pi1", "cycles:u").refused("arm1176 takes :counter=N");
    header("pi1", &"cycles ".repeat(32)).shows("w.wrapped = 0xffffffffu;");
    header("pi1", &"cycles ".repeat(33)).refused("32 events at most");
}

#[test]
fn a_name_must_be_a_c_identifier() {
    for name in [
        "",
        "1st",
        "my-frame",
        "a b",
        "a*/",
        "a\n#error",
        "r\u{e9}gion",
    ] {
        header_with("cycles --name", name).refused("is no C identifier");
    }
    header_with("cycles --name", "_Frame_2").shows("_Frame_2_start");
    header_with("cycles --name", "tickmark").refused("would clash with tickmark.h");
    run("plan --core pi1 cycles --name frame", &[]).refused("--name is for --format c");
}

#[test]
fn nothing_of_a_list_as_typed_reaches_the_header() {
    let clean = header_with("", "cycles,DCACHE_MISS").ok();
    header_with("", " PI1::Cycles ,\tdcache-miss ").prints(clean);
    header_with("", "cycles*/ int x; /*").refused("error");
}

#[test]
fn every_description_can_stand_in_a_comment() {
    for core in CoreInfo::all() {
        let events = core.events().iter().map(|event| event.description);
        for text in events.chain([core.description()]) {
            let is_unsafe = |piece: &&str| text.contains(piece);
            assert_eq!(
                ["/*", "*/", "??"].into_iter().find(is_unsafe),
                None,
                "{text}"
            );
        }
    }
}

#[test]
fn a_closed_pipe_is_no_error() {
    into_closed_pipe("plan --core pi1 cycles --format c", &[]).exits(0);
}
