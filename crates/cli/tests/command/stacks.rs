//! Folded stacks and flame graphs.

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::Event;

use super::*;

/// The tooltip of each box, from an SVG that must be well formed and have only inferno's script.
pub fn boxes(svg: &str) -> Vec<String> {
    let mut reader = Reader::from_str(svg);
    let mut titles = Vec::new();
    loop {
        match reader.read_event().unwrap() {
            Event::Start(tag) if tag.name().as_ref() == b"title" => {
                let text = reader.read_text(tag.name()).unwrap();
                titles.push(unescape(&text.decode().unwrap()).unwrap().into_owned());
            }
            Event::Start(tag) if tag.name().as_ref() == b"script" => assert!(titles.is_empty()),
            Event::Eof => return titles,
            _ => {}
        }
    }
}

#[test]
fn samples_come_first_and_lost_ones_keep_their_width() {
    let ran = folded(V1);
    ran.warns("using the samples every 10,000 cycles; the log has others");
    ran.prints(
        "(no region) 1\n[lost samples] 2\nframe;draw \"café\", 100% 1\nframe;update 3\n\
         frame;update;physics 3\n",
    );
    let timer = "frame;draw \"café\", 100% 1\nframe;update 1\n";
    report(V1, "--format folded --sampling 2").prints(timer);
    report(V1, "--format folded --event timer").prints(timer);
}

#[test]
fn regions_weigh_their_self_cost_and_carry_their_marks() {
    let folded = report(V1, "--format folded --regions").ok();
    let weights = folded.lines().map(|line| line.rsplit(' ').next().unwrap());
    assert_eq!(
        weights
            .map(|weight| weight.parse::<u64>().unwrap())
            .sum::<u64>(),
        6_100_000
    );
    has(
        &folded,
        "[3 calls dropped: the table is full];frame;update 1200000",
    );
    report(V1, "--format folded --event instructions")
        .shows("scaled, 50% covered];frame;update 700000");

    let svg = flame(V1, "--event instructions").ok();
    has(
        &svg,
        ">3 calls dropped: the table is full; scaled, 50% covered<",
    );
    assert!(boxes(&svg).contains(&"update (2,100,000 instructions, 68.85%)".into()));
}

#[test]
fn samples_without_regions_or_a_program_show_their_addresses() {
    let log = boot(&["sampling hz=1", "samples of=1 before=0 lost=0 at=80,80,84"]);
    folded(log).prints("0x80 2\n0x84 1\n");
}

#[test]
fn an_id_that_two_profilers_use_names_no_sample() {
    let mut records = [profile(1, 1, &[("a", 1)]), profile(7, 1, &[("b", 2)])].concat();
    records[6] = records[6].replace("label=p", "label=q");
    folded(boot(&records)).prints("p;a 1\nq;b 2\n");
    records.extend([
        "sampling hz=1".into(),
        "samples of=13 before=0 lost=0 at=80:1".into(),
    ]);
    folded(boot(&records)).prints("(ambiguous region 1) 1\n");
}

#[test]
fn boots_stand_side_by_side_if_they_measure_the_same() {
    let log = boot(&profile(1, 1, &[("a", 5)])) + &boot(&profile(1, 1, &[("a", 7)]));
    report(&log, "--format folded --boot all").prints("\"boot 1\";a 5\n\"boot 2\";a 7\n");
    flame(log + V1, "--boot all").refused("boot 3 has samples every 10,000 cycles");
}

#[test]
fn a_region_is_one_box_whatever_sorts_beside_it() {
    let mut records = profile(1, 1, &[("a", 10), ("a b", 10)]);
    records[5] = records[5].replace("self=10", "self=6");
    records.push("region of=1 id=3 parent=1 name=c calls=1".into());
    records.push("cost of=1 region=3 event=cycles value=4 self=4 worst=4".into());
    assert!(boxes(&flame(boot(&records), "").ok()).contains(&"a (10 cycles, 50.00%)".into()));
}

#[test]
fn narrow_boxes_are_left_out_unless_asked_for() {
    let log = boot(&profile(1, 1, &[("wide", 9999), ("narrow", 1)]));
    assert_eq!(boxes(&flame(&log, "").ok()).len(), 2);
    assert_eq!(boxes(&flame(&log, "--min-width 0").ok()).len(), 3);
}

#[test]
fn flame_writes_its_file_only_when_it_has_a_picture() {
    for (log, is_drawn) in [(V1, true), ("", false)] {
        let files = [("log", log.as_bytes()), ("a.svg", b"kept")];
        let (mut command, directory) = command("flame - -o a.svg", &files);
        assert_eq!(command.output().unwrap().status.success(), is_drawn);
        let expected = if is_drawn {
            flame(V1, "").ok()
        } else {
            "kept".into()
        };
        assert_eq!(
            fs::read_to_string(directory.path().join("a.svg")).unwrap(),
            expected
        );
    }
}

#[test]
fn a_choice_that_the_log_cannot_meet_is_refused() {
    flame(V1, "--event branches")
        .refused("no figures for `branches`, only for cycles, instructions, timer");
    flame(V1, "--sampling 3").refused("there is no sampling 3: the log has 2");
    flame(cycles("value=1"), "").refused("no samples, and no regions");
    report(V1, "--regions").refused("need --format folded");
}

#[test]
fn a_flood_of_caveats_is_not_repeated_on_every_stack() {
    let log = without(&boot(&profile(1, 1, &[("a", 5)])), &[8]).repeat(25);
    let folded = report(log, "--format folded --boot all").ok();
    has(
        &folded,
        "boot 20: no end record, 5 more caveats];\"boot 25\";a 5",
    );
}

#[test]
fn a_box_that_is_left_out_keeps_its_place_and_its_width() {
    let mut records = profile(1, 1, &[("a", 2), ("b", 98)]);
    records[7] = records[7].replace("self=98", "self=0");
    for (id, (name, value)) in (3..).zip([("c", 4), ("d", 4), ("e", 90)]) {
        records.extend([
            format!("region of=1 id={id} parent=2 name={name} calls=1"),
            format!("cost of=1 region={id} event=cycles value={value} self={value} worst=1"),
        ]);
    }
    let boxes = |options| {
        let svg = flame(boot(&records), options).ok();
        let titles = svg.split("<title>").skip(1);
        Vec::from_iter(titles.map(|text| {
            let start = text
                .split("fg:x=\"")
                .nth(1)
                .unwrap()
                .split('"')
                .next()
                .unwrap();
            format!("{} at {start}", text.split(',').next().unwrap())
        }))
    };
    let wide = [
        "e (90 cycles at 10",
        "b (98 cycles at 2",
        "all (100 cycles at 0",
    ];
    let sorted = |boxes: Vec<String>| std::collections::BTreeSet::from_iter(boxes);
    assert_eq!(
        sorted(boxes("--min-width 5")),
        wide.map(String::from).into()
    );
    assert_eq!(boxes("--min-width 4").len(), 5);
}
