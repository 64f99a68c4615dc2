//! Writers that are slow, stuck or broken.

use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Barrier;
use std::sync::mpsc::{self, Receiver};
use std::{env, fs, process, thread};

use tickmark::region;
use tickmark_std::{Capture, Options};

use crate::support::{Log, Mood, Sink, turn, until};
use crate::{call, named};

fn reporting() -> (Options, Receiver<String>) {
    let (sender, errors) = mpsc::channel();
    let options = Options::new().time_only();
    (
        options.on_error(move |error| _ = sender.send(error.to_string())),
        errors,
    )
}

/// Plays frames until `is_enough`, and returns how many.
fn play_until(capture: &Capture, mut is_enough: impl FnMut() -> bool) -> u64 {
    let mut frames = 0;
    until(|| {
        call("update");
        capture.frame();
        frames += 1;
        is_enough()
    });
    frames
}

#[test]
fn a_blocked_writer_holds_up_no_frame_and_loses_no_call() {
    const FRAMES: u64 = 3000;
    let (_turn, sink, barrier) = (turn(), Sink::default(), Barrier::new(2));
    sink.set(Mood::Blocking);
    let capture = reporting().0.to_writer(sink.clone()).unwrap();
    thread::scope(|scope| {
        let audio = || (0..FRAMES).for_each(|_| _ = (call("mix"), barrier.wait()));
        named("audio").spawn_scoped(scope, audio).unwrap();
        for _ in 0..FRAMES {
            call("update");
            barrier.wait();
            capture.frame();
        }
    });
    assert_eq!(sink.text(), "");
    sink.set(Mood::Taking);
    capture.end().unwrap();

    let log = sink.log();
    assert_eq!(
        [log.total("update").calls, log.total("mix").calls],
        [FRAMES; 2]
    );
    assert_eq!(log.tables[0].frame_count(), FRAMES);
    assert!(
        log.tables
            .iter()
            .all(|table| table.frames.iter().any(|frame| frame.count > 1000))
    );
}

#[test]
fn a_writer_may_take_a_few_bytes_at_a_time_and_have_regions() {
    struct Trickle(Sink, u32);
    impl Write for Trickle {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            region!("write");
            self.1 += 1;
            match self.1 % 50 {
                1 => Err(ErrorKind::Interrupted.into()),
                2 => Err(ErrorKind::WouldBlock.into()),
                _ => self.0.write(&bytes[..bytes.len().min(7)]),
            }
        }

        fn flush(&mut self) -> io::Result<()> {
            call("flush");
            Ok(())
        }
    }
    let (_turn, sink, (options, errors)) = (turn(), Sink::default(), reporting());
    let capture = options.to_writer(Trickle(sink.clone(), 0)).unwrap();
    let frames = play_until(&capture, || sink.text().len() > 5000);
    drop(capture);
    let log = sink.log();
    assert_eq!((log.total("update").calls, log.tables.len()), (frames, 1));
    assert_eq!(errors.try_recv().ok(), None);
}

#[test]
fn a_writer_gets_no_more_at_once_than_a_slow_pipe_takes_in_time() {
    struct Pipe;
    impl Write for Pipe {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            assert!(bytes.len() <= 4096 && bytes.ends_with(b"\n"));
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let _turn = turn();
    let capture = reporting().0.to_writer(Pipe).unwrap();
    (0..3000).for_each(|_| (call("update"), capture.frame()).1);
    capture.end().unwrap();
}

#[test]
fn a_program_that_exits_ends_its_log() {
    const NAME: &str = "links::a_program_that_exits_ends_its_log";
    if let Some(path) = env::var_os("EXITING_LOG") {
        let capture = reporting().0.to_file(path).unwrap();
        (0..100).for_each(|_| (call("update"), capture.frame()).1);
        process::exit(0);
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut child = process::Command::new(env::current_exe().unwrap());
    child
        .args(["--exact", NAME])
        .env("EXITING_LOG", file.path());
    assert!(child.output().unwrap().status.success());
    let log = Log::read(&fs::read_to_string(file.path()).unwrap());
    assert_eq!(log.total("update").calls, 100);
}

#[test]
fn each_failure_is_told_once_and_the_log_goes_on_whole() {
    let (_turn, sink, (options, errors)) = (turn(), Sink::default(), reporting());
    let (capture, mut frames) = (options.to_writer(sink.clone()).unwrap(), 0);
    for _ in 0..2 {
        sink.set(Mood::Failing(ErrorKind::StorageFull));
        let is_told = || {
            errors
                .try_recv()
                .is_ok_and(|error| error == "cannot write the log: out of paper")
        };
        frames += play_until(&capture, is_told);
        let mut more = 0..250;
        frames += play_until(&capture, || more.next().is_none());
        sink.set(Mood::Taking);
        for _ in 0..2 {
            let before = sink.text().len();
            frames += play_until(&capture, || sink.text().len() > before);
        }
    }
    capture.end().unwrap();
    assert_eq!(errors.try_recv().ok(), None);
    assert_eq!(sink.log().total("update").calls, frames);
}

#[test]
fn a_stuck_writer_is_told_of_once_and_does_not_hang_the_end() {
    let (_turn, sink, (options, errors)) = (turn(), Sink::default(), reporting());
    sink.set(Mood::Blocking);
    let capture = options.to_writer(sink.clone()).unwrap();
    play_until(&capture, || {
        errors
            .try_recv()
            .is_ok_and(|error| error.contains("taken nothing"))
    });
    (0..100).for_each(|_| capture.frame());
    assert_eq!(capture.end().unwrap_err().kind(), ErrorKind::TimedOut);
    assert_eq!(errors.try_recv().ok(), None);
    Capture::to_writer(Sink::default()).unwrap().end().unwrap();
    sink.set(Mood::Taking);
}

#[test]
fn a_failure_at_the_end_is_returned_or_else_told() {
    struct Crashing;
    impl Write for Crashing {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            std::panic::resume_unwind(Box::new(()))
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let (_turn, sink, (options, errors)) = (turn(), Sink::default(), reporting());
    let capture = options.to_writer(sink.clone()).unwrap();
    sink.set(Mood::Failing(ErrorKind::BrokenPipe));
    assert_eq!(capture.end().unwrap_err().kind(), ErrorKind::BrokenPipe);
    assert_eq!(errors.try_recv().ok(), None);

    let (options, errors) = reporting();
    drop(options.to_writer(Crashing).unwrap());
    assert_eq!(
        Vec::from_iter(errors),
        ["cannot write the log: the writer panicked"]
    );
}

#[test]
fn a_viewer_gets_the_whole_log() {
    let (_turn, viewer) = (turn(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
    let capture = Capture::to_address(viewer.local_addr().unwrap()).unwrap();
    call("update");
    drop(capture);
    let mut text = String::new();
    viewer
        .accept()
        .unwrap()
        .0
        .read_to_string(&mut text)
        .unwrap();
    assert_eq!(Log::read(&text).total("update").calls, 1);
}

#[test]
fn a_viewer_that_comes_back_is_told_every_name_again() {
    let (_turn, viewer) = (turn(), TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap());
    let (options, errors) = reporting();
    let capture = options.to_address(viewer.local_addr().unwrap()).unwrap();
    drop(viewer.accept().unwrap());
    play_until(&capture, || errors.try_recv().is_ok());
    let watch = thread::spawn(move || {
        let mut lines = BufReader::new(viewer.accept().unwrap().0).lines();
        for words in [" running ", " thread id=0 ", " frames of=", " name=update "] {
            assert!(lines.any(|line| line.unwrap().contains(words)));
        }
    });
    play_until(&capture, || watch.is_finished());
    watch.join().unwrap();
}
