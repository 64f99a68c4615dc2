//! The kernel, as the monitor uses it.

use std::fmt::Debug;

use tickmark::Modes;

/// Reaches Linux: the real one, or a model in tests.
pub trait Kernel: Debug {
    /// An open event. Dropping it closes it.
    type File: Debug;

    /// Opens an event for the calling thread. Without a `leader` it leads a new group, which is off.
    fn open(&self, request: Request, leader: Option<&Self::File>) -> Result<Self::File, Failure>;

    /// Switches a group on, with every member.
    fn enable(&self, leader: &Self::File) -> Result<(), Failure>;

    /// Switches an event off. Its group stops with it if it leads one.
    fn disable(&self, event: &Self::File) -> Result<(), Failure>;

    /// Fills `words` with a group's size, its time on, its time on the counters, and its counts.
    fn read(&self, leader: &Self::File, words: &mut [u64]) -> Result<(), Failure>;

    /// A number that differs between a process and the child of its `fork`.
    fn generation(&self) -> u32;

    /// The text of a file in /proc or /sys, if it can be read.
    fn text(&self, path: &str) -> Option<String>;

    /// The names in a folder there.
    fn names(&self, folder: &str) -> Vec<String>;

    /// Runs the known loop.
    fn spin(&self, turns: u32);
}

/// The fields of `perf_event_attr` that choose an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Request {
    /// One of the constants below, or the number that Linux gave one kind of core.
    pub kind: u32,
    pub config: u64,
    pub modes: Modes,
    /// Whether to leave out the virtual machines that the thread runs.
    pub excludes_guests: bool,
}

impl Request {
    pub const HARDWARE: u32 = 0;
    pub const SOFTWARE: u32 = 1;
    pub const CACHE: u32 = 3;
    pub const RAW: u32 = 4;

    /// The `config` of a software event.
    pub const TASK_CLOCK: u64 = 1;

    pub const fn new(kind: u32, config: u64, modes: Modes) -> Self {
        Self {
            kind,
            config,
            modes,
            excludes_guests: false,
        }
    }

    pub const fn is_software(&self) -> bool {
        self.kind == Self::SOFTWARE
    }
}

/// What a system call's error number means here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// `EACCES`.
    Denied,
    /// `EPERM`.
    NotPermitted,
    /// `ENOSYS`.
    NoSuchCall,
    /// The driver will not count the event: at all, in these modes, or in this group. Drivers differ
    /// in the number that they give for each.
    Rejected,
    /// `EMFILE` or `ENFILE`.
    TooManyFiles,
    /// This is another system.
    NotLinux,
    Other(i32),
}
