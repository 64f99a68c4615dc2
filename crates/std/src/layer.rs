//! Regions from the spans of `tracing`.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Mutex, PoisonError};

use tracing_core::span::{Attributes, Id};
use tracing_core::{Field, Subscriber};
use tracing_subscriber::layer::Context;
use tracing_subscriber::registry::LookupSpan;

use crate::local;

/// `profiling::function_scope!` gives every span this name, and the function's as its message.
const FUNCTION_SCOPE: &str = "function_scope";
/// The names of those functions are kept for good, so no more than this many are.
const MOST_FUNCTIONS: usize = 1 << 16;

/// Makes a region of each time that a span is entered, while a [`Capture`](crate::Capture) runs.
///
/// ```
/// use tracing_subscriber::prelude::*;
///
/// tracing_subscriber::registry().with(tickmark_std::Layer::new()).init();
/// ```
///
/// A region has its span's name, and lies within whatever is open on the thread that enters it. Each
/// poll of an instrumented future is a call. If a span is left before one within it, or on another
/// thread, the calls that have to end there are marked approximate.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Layer;

impl Layer {
    /// A layer, which may be installed before or after a capture begins.
    pub const fn new() -> Self {
        Self
    }
}

/// The name of a span's region, where that is not the span's own.
struct Function(&'static str);

impl<S: Subscriber + for<'s> LookupSpan<'s>> tracing_subscriber::Layer<S> for Layer {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        if attributes.metadata().name() != FUNCTION_SCOPE {
            return;
        }
        attributes.record(&mut |field: &Field, value: &dyn fmt::Debug| {
            let name = (field.name() == "message").then(|| keep(format!("{value:?}")));
            if let Some((name, span)) = name.flatten().zip(context.span(id)) {
                span.extensions_mut().replace(Function(name));
            }
        });
    }

    fn on_enter(&self, id: &Id, context: Context<'_, S>) {
        let Some(span) = local::is_capturing().then(|| context.span(id)).flatten() else {
            return;
        };
        let name = match span.name() {
            FUNCTION_SCOPE => {
                (span.extensions().get()).map_or(FUNCTION_SCOPE, |Function(name)| name)
            }
            name => name,
        };
        drop(span);
        local::entering(|slot| slot.enter_span(id.into_u64(), name));
    }

    fn on_exit(&self, id: &Id, _: Context<'_, S>) {
        let span = id.into_u64();
        if local::exiting(|slot| slot.exit_span(span)) != Some(true) && local::is_capturing() {
            // A task that holds a guard across an `.await` can take it to another thread.
            local::unprofiled(|| local::session().inspect(|session| session.abandon_span(span)));
        }
    }
}

/// The one copy of a name that lasts as long as the program.
fn keep(name: String) -> Option<&'static str> {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    names.get(&*name).copied().or_else(|| {
        let name: &str = (names.len() < MOST_FUNCTIONS).then(|| name.leak())?;
        names.insert(name);
        Some(name)
    })
}
