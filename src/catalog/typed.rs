//! Event strings for a core that is known while compiling. This links that core's names alone.

use core::str::FromStr;

use super::{ParseError, Parser};
use crate::{Core, Event, Plan};

/// Event strings. [`catalog`](crate::catalog) gives their grammar.
impl<C: Core> Event<C> {
    /// The event that a string names. It accepts whatever an event prints.
    ///
    /// A preset that the core lacks is no error: its count is marked unsupported.
    ///
    /// ```
    /// use tickmark::mips::{Mips74k, mips_74k::DCACHE_MISSES};
    /// use tickmark::{Event, Modes};
    ///
    /// assert_eq!(Event::parse("dcache-misses:u")?, DCACHE_MISSES.in_modes(Modes::USER));
    /// assert_eq!("cycles".parse(), Ok(Event::<Mips74k>::CYCLES));
    /// assert!(Event::parse("mips_74k::r18:counter=1")?.counts_same_as(DCACHE_MISSES));
    /// # Ok::<(), tickmark::catalog::ParseError>(())
    /// ```
    ///
    /// # Errors
    /// If the string is malformed, or names another core or something that this core lacks.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        Parser::new(0).event(text)
    }

    /// Reads a comma-separated list into the start of `storage`, and returns that part.
    ///
    /// The events need not fit the counters together, so this suits a measurement in passes.
    ///
    /// ```
    /// use tickmark::Event;
    /// use tickmark::armv6::arm1176::*;
    ///
    /// let mut storage = [Event::CYCLES; 8];
    /// let events = Event::parse_list("ICACHE_MISS, DCACHE_MISS, r0f", &mut storage)?;
    /// assert_eq!(events, [ICACHE_MISS, DCACHE_MISS, MAIN_TLB_MISS]);
    /// # Ok::<(), tickmark::catalog::ParseError>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`parse`](Self::parse) for each item, or
    /// [`TooManyEvents`](crate::Error::TooManyEvents) at the first that finds no room. `storage` is
    /// then as it was.
    pub fn parse_list<'s>(list: &str, storage: &'s mut [Self]) -> Result<&'s [Self], ParseError> {
        Parser::new(0).list(list, storage)
    }
}

impl<C: Core> FromStr for Event<C> {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse(text)
    }
}

/// Event strings. [`catalog`](crate::catalog) gives their grammar.
impl<C: Core, const N: usize> Plan<C, N> {
    /// The plan for a comma-separated list of up to `N` events.
    ///
    /// ```
    /// use tickmark::{Plan, powerpc::Gekko};
    ///
    /// let plan = Plan::<Gekko, 4>::parse("cycles, instructions, L1_DCACHE_MISSES")?;
    /// assert_eq!(plan.events().len(), 3);
    ///
    /// // Both need PMC3.
    /// let list = "L1_DCACHE_MISSES,DTLB_MISSES,cycles";
    /// let error = Plan::<Gekko, 4>::parse(list).unwrap_err();
    /// assert_eq!(&list[error.span()], "DTLB_MISSES");
    /// # Ok::<(), tickmark::catalog::ParseError>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`Event::parse_list`]. What [`Plan::new`] refuses comes as
    /// [`Refused`](super::ParseErrorKind::Refused), and points at the last of the events at fault.
    pub fn parse(list: &str) -> Result<Self, ParseError> {
        Parser::new(0).plan(list)
    }
}

impl<C: Core, const N: usize> FromStr for Plan<C, N> {
    type Err = ParseError;

    fn from_str(list: &str) -> Result<Self, ParseError> {
        Self::parse(list)
    }
}
