//! `tickmark top` from each source, where its output is no terminal. All sockets are on loopback.

use std::io::{BufRead, BufReader, Lines, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::process::{Child, ChildStdout, Stdio};

use super::elf::{Detail, program};
use super::frame_records::{history, on};
use super::*;

/// It prints something each second, so this many lines without the right one is a failure.
const PATIENCE: usize = 120;

/// A log of frames from `first`, of which the third has a spike in `a/c`.
fn game(first: usize) -> String {
    let usual = "30 3 1:1:10,2:1:15,3:1:5";
    history(first, &[usual, usual, "90 9 1:1:10,2:1:15,3:1:65", usual])
}

/// The summary of all of [`game`].
fn summary(first: usize) -> String {
    format!(
        "frames {first}-{}, cycles: median 30, 95th 90, worst 90",
        first + 3
    )
}

struct Top {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    directory: TempDir,
    /// The last word of its first line, which for a socket is the address.
    address: String,
}

impl Top {
    fn start(options: &str, files: &[(&str, &[u8])]) -> Self {
        let (mut command, directory) = command(&format!("top {options}"), files);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let first = lines.next().unwrap().unwrap();
        let address = first.rsplit(' ').next().unwrap().into();
        Self {
            child,
            lines,
            directory,
            address,
        }
    }

    /// Reads on to a line with these words, and gives all that it read.
    #[track_caller]
    fn until(&mut self, words: &str) -> String {
        let mut read = String::new();
        for line in self.lines.by_ref().take(PATIENCE) {
            read += &(line.unwrap() + "\n");
            if read.contains(words) {
                return read;
            }
        }
        panic!("no `{words}` in\n{read}");
    }

    fn file(&self, name: &str) -> String {
        fs::read_to_string(self.directory.path().join(name)).unwrap()
    }
}

impl Drop for Top {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn standard_input_ends_with_a_summary() {
    let out = on(&game(1), "top -").ok();
    has(
        &out,
        &format!("\"t\" on arm1176 at 0.001 MHz: ended {}", summary(1)),
    );
    has(
        &out,
        "calls cycles self time region 1 20 20 20.000 ms c 1 15 15",
    );
    has(&out, "3 90 +60 90.000 ms a/c +60 cycles (x13.00)");
}

#[test]
fn a_log_without_frames_shows_its_profile() {
    let log = boot(&profile(1, 2, &[("\x1b[2Jmix", 600)]));
    let out = on(&log, "top -").ok();
    has(&out, "1 300 300 \\x1b[2Jmix");
    assert!(!out.contains('\x1b'));
}

#[test]
fn an_elf_file_names_the_hot_functions_and_a_wrong_one_is_a_caveat() {
    let log = boot(&[
        "sampling hz=1",
        "samples of=1 before=0 lost=0 at=100,120,13c,140",
    ]);
    let with = |architecture| {
        let elf = program(architecture, object::Endianness::Little, Detail::Debug);
        run("top - --elf elf", &[("log", log.as_bytes()), ("elf", &elf)])
    };
    let ran = with(object::Architecture::Arm);
    assert_eq!(ran.err, "");
    ran.shows("3 75.0% game::heavy 1 25.0% World::draw(int)");
    with(object::Architecture::Mips).shows("! cannot use elf: it is for another architecture");
}

#[test]
fn a_file_is_followed_as_it_grows_is_written_anew_and_is_replaced() {
    let log = game(1);
    let (head, tail) = log.split_at(log.len() - 100);
    let mut top = Top::start("log", &[("log", head.as_bytes())]);
    top.until("frames 1-3,");
    let path = top.directory.path().join("log");
    let mut file = File::options().append(true).open(&path).unwrap();
    file.write_all(tail.as_bytes()).unwrap();
    top.until(&summary(1));
    // It is no shorter than what it replaces.
    fs::write(&path, game(100)).unwrap();
    top.until(&summary(100));
    fs::write(path.with_file_name("new"), game(20)).unwrap();
    fs::rename(path.with_file_name("new"), &path).unwrap();
    assert!(!top.until(&summary(20)).contains('!'));
}

#[test]
fn a_reconnection_continues_the_log_and_its_file() {
    let (mut top, log) = (Top::start("--tcp 0 --save kept", &[]), game(1));
    assert!(top.address.starts_with("127.0.0.1:"), "{}", top.address);
    let (head, tail) = log.split_at(log.len() - 100);
    let send = |top: &Top, text: &str| TcpStream::connect(&top.address)?.write_all(text.as_bytes());
    send(&top, head).unwrap();
    top.until(": disconnected");
    send(&top, tail).unwrap();
    assert!(!top.until(&summary(1)).contains('!'));
    send(&top, &game(50)).unwrap();
    has(&top.until(&summary(50)), "boot 2: ended");
    assert_eq!(top.file("kept"), log + &game(50));
}

/// Sends two logs a line of each in turn, and checks that each is shown and saved whole.
fn stay_apart(mut top: Top, mut send: impl FnMut(usize, &str)) {
    let logs = [game(1), game(7)];
    for (one, other) in logs[0]
        .split_inclusive('\n')
        .zip(logs[1].split_inclusive('\n'))
    {
        send(0, one);
        send(1, other);
    }
    let out = top.until("nothing new") + &top.until("nothing new");
    has(&out, &format!("ended {}", summary(1)));
    has(&out, &format!("ended {}", summary(7)));
    let saved = ["kept", "kept.2"].map(|name| top.file(name));
    assert!(logs.iter().all(|log| saved.contains(log)), "{saved:?}");
}

#[test]
fn two_connections_stay_apart() {
    let top = Top::start("--tcp 127.0.0.1:0 --save kept", &[]);
    let mut streams = [(); 2].map(|()| TcpStream::connect(&top.address).unwrap());
    stay_apart(top, |sender, line| {
        streams[sender].write_all(line.as_bytes()).unwrap()
    });
}

#[test]
fn two_sources_of_datagrams_stay_apart_and_noise_makes_no_file() {
    let top = Top::start("--udp 0 --save kept", &[]);
    let sockets = [(); 3].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    sockets
        .iter()
        .for_each(|socket| socket.connect(&top.address).unwrap());
    sockets[2].send(b"\xff\0noise\n").unwrap();
    stay_apart(top, |sender, line| {
        _ = sockets[sender].send(line.as_bytes()).unwrap()
    });
}

#[test]
fn it_connects_again_when_the_link_drops() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut top = Top::start(
        &format!("--connect {}", listener.local_addr().unwrap()),
        &[],
    );
    for first in [1, 30] {
        let (mut stream, _) = listener.accept().unwrap();
        stream.write_all(game(first).as_bytes()).unwrap();
        top.until(&summary(first));
    }
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let busy = format!("--tcp {}", taken.local_addr().unwrap());
    for (options, words) in [
        ("", "required arguments"),
        ("log --udp 0", "cannot be used with"),
        ("--tcp 70000", "expected a port up to 65535"),
        ("--connect 9000", "expected ADDRESS:PORT"),
        (&busy, "cannot listen on TCP 127.0.0.1:"),
        ("missing", "cannot read missing"),
        (
            "log --baud 9600",
            "cannot use log as a serial device at 9600 baud",
        ),
        ("- --baud 9600", "--baud is for a serial device"),
        ("log --save log", "log is an input"),
        (
            "--tcp 0 --save log",
            "log is a log, and would be overwritten",
        ),
        ("- --save no/such", "cannot write no/such"),
        ("- --window 0", "0 is not in 1..=100000"),
    ] {
        on(&game(1), &format!("top {options}")).refused(words);
    }
    for (log, words) in [
        ("hello\n".into(), "the input has no records"),
        (
            without(&game(1), &[3]),
            "no record opened a table of frames",
        ),
        (sealed("@tm9 0 begin"), "newer format version 9"),
    ] {
        let ran = on(&log, "top -");
        ran.exits(1);
        ran.warns(words);
    }
}
