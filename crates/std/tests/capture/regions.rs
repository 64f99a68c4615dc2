//! One thread, and the beginning and the end.

use std::io::ErrorKind;
use std::time::Instant;
use std::{fs, panic};

use tickmark::profile::Chosen;
use tickmark::{region, wait};
use tickmark_std::{Capture, Options};

use crate::support::{Log, Sink, captured, captured_with, turn};
use crate::{NAP, call, nap};

#[test]
fn two_lines_log_every_call_and_time_every_frame() {
    let (_turn, folder) = (turn(), tempfile::tempdir().unwrap());
    let path = folder.path().join("game.log");
    let capture = Capture::to_file(&path).unwrap();
    for _ in 0..3 {
        region!("update");
        call("physics");
        nap();
        capture.frame();
    }
    drop(capture);

    let log = Log::read(&fs::read_to_string(path).unwrap());
    let [table] = &log.tables[..] else { panic!() };
    assert_eq!(table.calls("update/physics"), [(0, 1), (1, 1), (2, 1)]);
    // Each call of this ends just after its frame.
    assert_eq!(table.calls("update"), [(0, 0), (1, 1), (2, 1), (3, 1)]);
    assert!(
        table.frames[..3]
            .iter()
            .all(|frame| frame.nanoseconds > Some(NAP))
    );
}

#[test]
fn time_is_the_systems() {
    let (mut inner, mut outer) = (0.0, 0.0);
    let log = captured(|capture| {
        let before = Instant::now();
        {
            wait!("vsync");
            let began = Instant::now();
            (0..10).for_each(|_| nap());
            inner = began.elapsed().as_nanos() as f64;
        }
        outer = before.elapsed().as_nanos() as f64;
        capture.frame();
    });
    let (time, table) = (log.total("vsync"), &log.tables[0]);
    assert!(
        (inner * 0.99..outer * 1.01).contains(&(time.own as f64)),
        "{time:?}, {inner}"
    );
    assert_eq!((time.marks, table.frames.len()), (0, 1));
    assert_eq!(table.waits, ["vsync"]);
}

#[test]
fn a_second_capture_is_refused_and_spoils_nothing() {
    let (_turn, folder) = (turn(), tempfile::tempdir().unwrap());
    let path = folder.path().join("game.log");
    let capture = Capture::to_file(&path).unwrap();
    let error = Capture::to_file(&path).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ResourceBusy);
    assert!(error.to_string().contains("running already"));
    call("update");
    drop(capture);
    assert_eq!(
        Log::read(&fs::read_to_string(path).unwrap())
            .total("update")
            .calls,
        1
    );
}

#[test]
fn a_capture_that_cannot_begin_says_why_and_leaves_room_for_another() {
    let (_turn, folder) = (turn(), tempfile::tempdir().unwrap());
    let error = Capture::to_file(folder.path().join("none/game.log")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotFound);
    assert!(error.to_string().contains("game.log"));
    for paths in [0, usize::MAX] {
        let error = Options::new()
            .paths(paths)
            .to_writer(Sink::default())
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
    }
    call("update");
    Capture::to_writer(Sink::default()).unwrap().end().unwrap();
}

#[test]
fn a_region_belongs_to_the_capture_that_it_opened_in() {
    let (_turn, sinks) = (turn(), [(); 2].map(|()| Sink::default()));
    let begin = |sink: &Sink| Options::new().time_only().to_writer(sink.clone()).unwrap();
    let before = Chosen.region("level");
    let first = begin(&sinks[0]);
    let across = Chosen.region("level");
    drop(first);
    call("between");
    let second = begin(&sinks[1]);
    {
        region!("level");
        drop((across, before));
        call("update");
    }
    drop(second);

    assert_eq!(sinks[0].log().tables[0].calls("level"), [(0, 0)]);
    let log = sinks[1].log();
    assert_eq!(
        Vec::from_iter(log.tables[0].frames[0].rows.keys()),
        ["", "level", "level/update"]
    );
    assert_eq!(log.total("level").calls, 1);
}

#[test]
fn calls_beyond_the_depth_or_the_paths_are_counted() {
    fn recurse(levels: u32) {
        region!("walk");
        (levels > 1).then(|| recurse(levels - 1));
    }
    for (paths, kept) in [(1024, 64), (10, 10)] {
        let log = captured_with(Options::new().time_only().paths(paths), |_| {
            recurse(1000);
            recurse(1);
        });
        let table = &log.tables[0];
        assert_eq!(
            (table.frames[0].rows.len() - 1, table.dropped),
            (kept, 1000 - kept as u64)
        );
        assert_eq!(log.total("walk").calls, 2);
    }
}

#[test]
fn a_panic_ends_its_regions_and_the_log() {
    let (_turn, sink) = (turn(), Sink::default());
    let crash = || {
        region!("update");
        region!("script");
        panic::resume_unwind(Box::new(()));
    };
    let game = || {
        let _capture = Options::new().time_only().to_writer(sink.clone()).unwrap();
        assert!(panic::catch_unwind(crash).is_err());
        crash();
    };
    assert!(panic::catch_unwind(game).is_err());
    let script = sink.log().total("update/script");
    assert_eq!((script.calls, script.marks), (2, 0));
}
