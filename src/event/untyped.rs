//! Events and cores without the core's type, for code that is linked once however many cores a
//! program has.

#![allow(unsafe_code)]

use core::{fmt, slice};

use super::{Core, Event, Layout, Member, Preset};

/// An event of the core that some [`Facts`] describe.
pub(crate) type AnyEvent = Event<()>;

/// What such code needs to know of a core.
#[derive(Debug)]
pub(crate) struct Facts {
    pub(crate) layout: Layout,
    /// Whether it stands for any core of its family.
    pub(crate) is_generic: bool,
    /// The events that the known loop must move, cycles first.
    pub(crate) probed: [AnyEvent; 3],
}

impl Facts {
    /// Those of core `C`, or of its member with this number.
    #[inline(always)]
    pub(crate) const fn of_member<C: Core>(number: u8) -> &'static Self {
        match Member::at::<C>(number) {
            Some(member) => member.core,
            None => Self::of::<C>(),
        }
    }

    pub(crate) const fn of<C: Core>() -> &'static Self {
        const {
            &Self {
                layout: C::LAYOUT,
                is_generic: C::IDS.is_empty(),
                probed: [
                    C::PRESETS.get(Preset::Cycles).cast(),
                    C::PRESETS.get(Preset::Instructions).cast(),
                    C::PRESETS.get(Preset::LoadsAndStores).cast(),
                ],
            }
        }
    }
}

impl fmt::Debug for AnyEvent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "r{:x}", self.code())
    }
}

pub(crate) const fn untyped<C>(events: &[Event<C>]) -> &[AnyEvent] {
    // SAFETY: an event has C's layout, in which its core takes no room.
    unsafe { slice::from_raw_parts(events.as_ptr().cast(), events.len()) }
}

pub(crate) const fn untyped_mut<C>(events: &mut [Event<C>]) -> &mut [AnyEvent] {
    // SAFETY: an event has C's layout, in which its core takes no room.
    unsafe { slice::from_raw_parts_mut(events.as_mut_ptr().cast(), events.len()) }
}

impl<C: Copy> Event<C> {
    /// This event under the type of a core that [borrows](crate::driver::borrow_table) its table.
    pub const fn lent_to<D>(self) -> Event<D> {
        self.cast()
    }

    /// [`lent_to`](Self::lent_to) for a list.
    #[doc(hidden)]
    pub const fn all_lent_to<D>(events: &[Self]) -> &[Event<D>] {
        // SAFETY: an event has C's layout, in which its core takes no room.
        unsafe { slice::from_raw_parts(events.as_ptr().cast(), events.len()) }
    }
}
