//! One value for each counter of a core.

use core::fmt::Debug;

use super::Support;
use crate::counter::for_each_counter;
use crate::{CounterId, Counters};

/// What differs between words of 32 and of 64 bits. It seals [`Words`]: the crate does not export it.
///
/// Code for wide counters hides behind these constants and types, so other cores link none of it.
pub trait Width {
    /// The steps of one call.
    type Steps: Copy + Debug + Default + Ord + Into<u64>;
    /// Room for a [`Support`], or none.
    type Extra: Copy + Debug + Eq + Send + Sync;
    /// Room for a `u64` and the steps of a call, for each counter.
    type Sums: Copy + Send + Sync;

    /// The position of the first word that has a high half.
    const FIRST_WIDE: usize;
    const IS_WIDE: bool;
    const NO_EXTRA: Self::Extra;

    /// As much of `steps` as a call can take.
    fn steps(steps: u64) -> Self::Steps;

    fn keep(support: impl FnOnce() -> Support) -> Self::Extra;

    fn kept(extra: &Self::Extra) -> Option<&Support>;

    /// Those of the words from `FIRST_WIDE` on.
    fn high_halves(&self) -> &[u32];

    fn high_halves_mut(&mut self) -> &mut [u32];
}

/// One word for each counter: the event counters in order, then any cycle counter.
///
/// It is `[u32; N]`, or [`WideWords`] where a counter can hold 64 bits.
pub trait Words:
    Width + Copy + Debug + Eq + Send + Sync + AsRef<[u32]> + AsMut<[u32]> + 'static
{
    /// An array with 64 bits for each counter.
    type Wide: Copy + Debug + Eq + Send + Sync + AsRef<[u64]> + AsMut<[u64]> + 'static;

    /// How many words there are.
    const LEN: usize;
    /// All zero.
    const ZERO: Self;
    /// All zero, in 64 bits.
    const WIDE_ZERO: Self::Wide;

    /// Words that give every counter this value.
    #[inline(always)]
    fn splat(value: u32) -> Self {
        let mut words = Self::ZERO;
        // As a loop, this would stay one where the code is built for size.
        for_each_counter!(id in Counters::all() => words.set(id, value));
        words
    }

    /// Where a counter's word is.
    #[inline(always)]
    fn index(id: CounterId) -> usize {
        usize::from(id.number()).min(Self::LEN.saturating_sub(1))
    }

    /// The low 32 bits of a counter's word.
    #[inline(always)]
    fn of(&self, id: CounterId) -> u32 {
        self.as_ref().get(Self::index(id)).copied().unwrap_or(0)
    }

    /// Sets a counter's word.
    #[inline(always)]
    fn set(&mut self, id: CounterId, value: u32) {
        self.set_wide(id, value.into());
    }

    /// All of a counter's word.
    #[inline(always)]
    fn wide_of(&self, id: CounterId) -> u64 {
        u64::from(high_of(self, id)) << 32 | u64::from(self.of(id))
    }

    /// Sets a counter's word to as much of `value` as it holds.
    #[inline(always)]
    fn set_wide(&mut self, id: CounterId, value: u64) {
        if let Some(word) = self.as_mut().get_mut(Self::index(id)) {
            *word = value as u32;
        }
        if let Some(at) = high_index::<Self>(id) {
            if let Some(word) = self.high_halves_mut().get_mut(at) {
                *word = (value >> 32) as u32;
            }
        }
    }
}

/// Gives `take` the word of each of these counters, as [`read_own`](crate::driver::Driver::read_own) does.
#[inline(always)]
pub fn take_each(counters: Counters, words: &impl Words, mut take: impl FnMut(CounterId, u64)) {
    for_each_counter!(id in counters => take(id, words.wide_of(id)));
}

#[inline(always)]
pub(crate) const fn has_high_half<W: Words>(id: CounterId) -> bool {
    W::FIRST_WIDE < W::LEN && id.number() as usize >= W::FIRST_WIDE
}

/// Where a counter's high half is among the others, if it has one.
#[inline(always)]
pub(crate) fn high_index<W: Words>(id: CounterId) -> Option<usize> {
    has_high_half::<W>(id).then_some(W::index(id).wrapping_sub(W::FIRST_WIDE))
}

#[inline(always)]
pub(crate) fn high_of<W: Words>(words: &W, id: CounterId) -> u32 {
    match high_index::<W>(id) {
        Some(at) => words.high_halves().get(at).copied().unwrap_or(0),
        None => 0,
    }
}

impl<const N: usize> Width for [u32; N] {
    type Steps = u32;
    type Extra = ();
    type Sums = [[u32; 3]; N];

    const FIRST_WIDE: usize = N;
    const IS_WIDE: bool = false;
    const NO_EXTRA: () = ();

    #[inline(always)]
    fn steps(steps: u64) -> u32 {
        steps as u32
    }

    #[inline(always)]
    fn keep(_: impl FnOnce() -> Support) {}

    #[inline(always)]
    fn kept((): &()) -> Option<&Support> {
        None
    }

    #[inline(always)]
    fn high_halves(&self) -> &[u32] {
        &[]
    }

    #[inline(always)]
    fn high_halves_mut(&mut self) -> &mut [u32] {
        &mut []
    }
}

impl<const N: usize> Words for [u32; N] {
    type Wide = [u64; N];

    const LEN: usize = N;
    const ZERO: Self = [0; N];
    const WIDE_ZERO: [u64; N] = [0; N];
}

/// [`Words`] for `N` counters, of which the last `WIDE` can hold 64 bits.
///
/// The monitor's [`peek`](crate::driver::Driver::peek) fills them with [`set_wide`](Words::set_wide), and its
/// caveats say [which counters are wide](crate::driver::Caveats::with_wide). Every method then
/// counts those in 64 bits. As a slice, these are the low halves.
///
/// ```
/// use tickmark::CounterId;
/// use tickmark::driver::{WideWords, Words};
///
/// let mut words = WideWords::<2>::ZERO;
/// words.set_wide(CounterId::CYCLES, 5 << 32 | 7);
/// assert_eq!((words.wide_of(CounterId::CYCLES) >> 32, words.of(CounterId::CYCLES)), (5, 7));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(8))]
pub struct WideWords<const N: usize, const WIDE: usize = N> {
    low: [u32; N],
    high: [u32; WIDE],
}

impl<const N: usize, const WIDE: usize> AsRef<[u32]> for WideWords<N, WIDE> {
    #[inline(always)]
    fn as_ref(&self) -> &[u32] {
        &self.low
    }
}

impl<const N: usize, const WIDE: usize> AsMut<[u32]> for WideWords<N, WIDE> {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [u32] {
        &mut self.low
    }
}

impl<const N: usize, const WIDE: usize> Width for WideWords<N, WIDE> {
    type Steps = u64;
    type Extra = Support;
    type Sums = [[u32; 4]; N];

    const FIRST_WIDE: usize = N - WIDE;
    const IS_WIDE: bool = true;
    const NO_EXTRA: Support = Support::NONE;

    #[inline(always)]
    fn steps(steps: u64) -> u64 {
        steps
    }

    #[inline(always)]
    fn keep(support: impl FnOnce() -> Support) -> Support {
        support()
    }

    #[inline(always)]
    fn kept(extra: &Support) -> Option<&Support> {
        Some(extra)
    }

    #[inline(always)]
    fn high_halves(&self) -> &[u32] {
        &self.high
    }

    #[inline(always)]
    fn high_halves_mut(&mut self) -> &mut [u32] {
        &mut self.high
    }
}

impl<const N: usize, const WIDE: usize> Words for WideWords<N, WIDE> {
    type Wide = [u64; N];

    const LEN: usize = N;
    const ZERO: Self = Self {
        low: [0; N],
        high: [0; WIDE],
    };
    const WIDE_ZERO: [u64; N] = [0; N];
}
