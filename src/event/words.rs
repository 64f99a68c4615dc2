//! One value for each counter of a core.

use core::fmt::Debug;

use crate::CounterId;

mod sealed {
    pub trait Sealed {}
    impl<const N: usize> Sealed for [u32; N] {}
}

/// One word for each counter: the event counters in order, then any cycle counter.
pub trait Words:
    sealed::Sealed + Copy + Debug + Eq + Send + Sync + AsRef<[u32]> + AsMut<[u32]> + 'static
{
    /// The same in 64 bits.
    type Wide: Copy + Debug + Eq + Send + Sync + AsRef<[u64]> + AsMut<[u64]> + 'static;

    /// How many words there are.
    const LEN: usize;
    /// All zero.
    const ZERO: Self;
    /// All zero, in 64 bits.
    const WIDE_ZERO: Self::Wide;

    /// The same value for every counter.
    #[inline(always)]
    fn splat(value: u32) -> Self {
        let mut words = Self::ZERO;
        words.as_mut().fill(value);
        words
    }

    /// Where a counter's word is.
    #[inline(always)]
    fn index(id: CounterId) -> usize {
        usize::from(id.number()).min(Self::LEN.saturating_sub(1))
    }

    /// A counter's word.
    #[inline(always)]
    fn of(&self, id: CounterId) -> u32 {
        self.as_ref().get(Self::index(id)).copied().unwrap_or(0)
    }

    /// Sets a counter's word.
    #[inline(always)]
    fn set(&mut self, id: CounterId, value: u32) {
        if let Some(word) = self.as_mut().get_mut(Self::index(id)) {
            *word = value;
        }
    }
}

impl<const N: usize> Words for [u32; N] {
    type Wide = [u64; N];

    const LEN: usize = N;
    const ZERO: Self = [0; N];
    const WIDE_ZERO: [u64; N] = [0; N];
}
