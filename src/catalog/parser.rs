//! Event strings for one member of a core.

use core::marker::PhantomData;

use super::ParseError;
use crate::event::{Member, untyped_mut};
use crate::{Core, Event, Plan};

/// Parses event strings for a core that has [members](Core::MEMBERS). Any other core needs only
/// [`Event::parse`], [`Event::parse_list`] and [`Plan::parse`], whose errors these methods have.
#[derive(Clone, Copy, Debug)]
pub struct Parser<C> {
    member: u8,
    core: PhantomData<C>,
}

impl<C: Core> Parser<C> {
    /// The parser for the member with this number, as its monitor was opened with.
    #[inline(always)]
    pub const fn new(member: u8) -> Self {
        Self {
            member: if C::MEMBERS.is_empty() { 0 } else { member },
            core: PhantomData,
        }
    }

    /// The event that a string names.
    #[inline]
    pub fn event(self, text: &str) -> Result<Event<C>, ParseError> {
        Ok(self.data().parse_event(text)?.of_member(self.member))
    }

    /// Reads a comma-separated list into the start of `storage`, and returns that part.
    #[inline]
    pub fn list<'s>(
        self,
        list: &str,
        storage: &'s mut [Event<C>],
    ) -> Result<&'s [Event<C>], ParseError> {
        let len = self.data().parse_list(list, untyped_mut(storage))?;
        let events = storage.get_mut(..len).unwrap_or_default();
        self.claim(events);
        Ok(events)
    }

    /// The plan for a comma-separated list of up to `N` events.
    #[inline]
    pub fn plan<const N: usize>(self, list: &str) -> Result<Plan<C, N>, ParseError> {
        let mut plan = Plan::EMPTY;
        let mut assignment = plan.assignment(self.member);
        self.data().parse_plan(list, &mut assignment)?;
        self.claim(assignment.events);
        Ok(plan)
    }

    #[inline(always)]
    fn data(self) -> &'static Member {
        Member::at::<C>(self.member).unwrap_or_else(Member::of::<C>)
    }

    #[inline(always)]
    fn claim<D>(self, events: &mut [Event<D>]) {
        if !C::MEMBERS.is_empty() {
            events
                .iter_mut()
                .for_each(|event| event.member = self.member);
        }
    }
}
