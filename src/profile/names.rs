//! Keeps names that are made at run time, so that they can name regions.

use core::{fmt, mem};

use super::name::hash;

/// Copies of names that are made at run time, such as those of a script's functions.
///
/// A profiler keeps a name's address, so a buffer that is used again cannot name regions. This
/// keeps one copy of each text, for as long as its storage lives. Finding a name takes time in its
/// length, and is counted like any other code: keep the result where you can.
///
/// ```
/// use tickmark::profile::{Names, Node, Profiler};
/// use tickmark::{Event, armv6::Arm1176, mock::Cpu, region};
///
/// let cpu = Cpu::<Arm1176>::new();
/// let mut nodes = Node::array::<8>();
/// let profiler = Profiler::new(cpu.monitor()?, &mut nodes, &[Event::CYCLES])?;
/// // In firmware, these two are statics.
/// let mut names = Names::new(vec![None; 64].leak(), vec![0; 1024].leak());
///
/// for script in [1, 2, 1] {
///     region!(profiler, names.keep(&format!("script {script}")));
/// }
/// assert_eq!(profiler.profile()?.find(&["script 1"]).unwrap().calls(), 2);
/// # Ok::<(), tickmark::Error>(())
/// ```
pub struct Names<'s> {
    /// A hash table of the copies.
    index: &'s mut [Option<&'s [u8]>],
    /// How many more it takes. A quarter stays empty, which keeps searches short.
    room: usize,
    unused: &'s mut [u8],
}

impl<'s> Names<'s> {
    /// The name that [`keep`](Self::keep) gives when the storage is full.
    pub const NO_ROOM: &'static str = "(no room for the name)";

    /// An empty set, with room for three names to every four places of `index`. Each takes its
    /// bytes of `text`, and one more.
    pub fn new(index: &'s mut [Option<&'s [u8]>], text: &'s mut [u8]) -> Self {
        index.fill(None);
        Self {
            room: index.len() - index.len().div_ceil(4),
            index,
            unused: text,
        }
    }

    /// Returns the lasting copy of `name`, and makes it the first time. If there is no room, it
    /// returns [`NO_ROOM`](Self::NO_ROOM).
    pub fn keep(&mut self, name: &str) -> &'s str {
        let copy = self.keep_bytes(name.as_bytes());
        (copy.and_then(|bytes| core::str::from_utf8(bytes).ok())).unwrap_or(Self::NO_ROOM)
    }

    /// Returns the lasting copy of a name that need not be UTF-8, or `None` if there is no room. A
    /// NUL follows the copy, for C.
    pub fn keep_bytes(&mut self, name: &[u8]) -> Option<&'s [u8]> {
        let mut at = ((u64::from(hash(name)) * self.index.len() as u64) >> 32) as usize;
        while let Some(kept) = *self.index.get(at)? {
            if kept == name {
                return Some(kept);
            }
            at = if at + 1 < self.index.len() { at + 1 } else { 0 };
        }
        if self.room == 0 || self.unused.len() <= name.len() {
            return None;
        }
        let (copy, rest) = mem::take(&mut self.unused).split_at_mut_checked(name.len() + 1)?;
        let bytes = name.iter().chain(&[0]);
        copy.iter_mut()
            .zip(bytes)
            .for_each(|(to, from)| *to = *from);
        (self.unused, self.room) = (rest, self.room - 1);
        Some(*self.index.get_mut(at)?.insert(copy.get(..name.len())?))
    }
}

impl fmt::Debug for Names<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Names")
            .field("room", &self.room)
            .finish_non_exhaustive()
    }
}
