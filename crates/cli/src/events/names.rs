//! Parses the names of cores and events, and explains what is wrong with one.

use std::iter;

use anyhow::{Error, Result, anyhow};
use itertools::Itertools;
use tickmark::catalog::{CoreInfo, Encoding, ParseError, ParseErrorKind};
use tickmark::{Feature, Preset};

use super::typos::{Vocabulary, folded, offer, suggest};

const PERFS_OWN: [&str; 4] = ["DURATION_TIME", "USER_TIME", "SYSTEM_TIME", "DUMMY"];

/// Finds the core that an argument names.
pub fn core(name: &str) -> Result<&'static CoreInfo> {
    CoreInfo::named(name)
        .ok_or_else(|| anyhow!("unknown core `{name}`{}", suggest(name, core_names())))
}

/// The encodings of a comma-separated list.
pub fn encodings(list: &str, default: Option<&'static CoreInfo>) -> Result<Vec<Encoding>> {
    Encoding::parse_list(list, default)
        .and_then(Iterator::collect)
        .map_err(|error| explain(&error, list, default))
}

/// Builds a parse error's message: its cause, carets under the fault, and a hint.
pub fn explain(error: &ParseError, text: &str, default: Option<&'static CoreInfo>) -> Error {
    let fault = &text[error.span()];
    let core = core_at(text, error.span().start, default);
    let help = match (error.kind(), core) {
        (ParseErrorKind::TooLong, _) => "\nhelp: give a long list as several arguments".into(),
        (ParseErrorKind::MissingCore, _) => "\nhelp: write CORE::EVENT, or give --core".into(),
        (ParseErrorKind::UnknownCore, _) => suggest(fault, core_names()),
        (ParseErrorKind::SoftwareEvent, _) => {
            "\nhelp: leave it out, or count it through the Linux monitor".into()
        }
        (ParseErrorKind::UnknownEvent, Some(core)) => explain_unknown(fault, core),
        (ParseErrorKind::UnknownModifier(None) | ParseErrorKind::NoModeFilter, Some(core)) => {
            format!("\nhelp: {} takes {}", core.name(), modifier_list(core))
        }
        (ParseErrorKind::Refused(tickmark::Error::Lacks(Feature::Preset)), Some(core)) => {
            format!("\nhelp: `tickmark list {}` shows its presets", core.name())
        }
        _ => String::new(),
    };
    let underlined = error.underline(text).to_string().replace('\n', "\n  ");
    anyhow!("{}\n  {underlined}{help}", error.kind())
}

/// The core of the item that has the byte at `offset`: the one that it names, or else `default`.
fn core_at(
    text: &str,
    offset: usize,
    default: Option<&'static CoreInfo>,
) -> Option<&'static CoreInfo> {
    let mut is_in_slashes = false;
    let items = text[..offset].split(|letter| {
        is_in_slashes ^= letter == '/';
        letter == ',' && !is_in_slashes
    });
    // The closure keeps state, so this must run forwards.
    let item = items.fold("", |_, item| item);
    match item.split_once("::").or_else(|| item.split_once('/')) {
        Some((name, _)) => Some(
            Encoding::parse(&format!("{name}::cycles"), default)
                .ok()?
                .core,
        ),
        None => default,
    }
}

/// The modifiers that a core takes, such as `:k :u :counter=N`.
pub fn modifier_list(core: &CoreInfo) -> String {
    let modes = core.modifiers().map(|(letter, _)| format!(":{letter} "));
    modes.chain([":counter=N".into()]).collect()
}

fn core_names() -> impl Iterator<Item = &'static str> {
    CoreInfo::all().flat_map(|core| iter::once(core.name()).chain(core.aliases().iter().copied()))
}

/// The names of a core's events, and of every preset.
fn event_names(core: &'static CoreInfo) -> impl Iterator<Item = &'static str> {
    let rows = core.events().iter();
    let rows = rows.flat_map(|row| iter::once(row.name).chain(row.aliases.iter().copied()));
    let presets = Preset::ALL.iter();
    rows.chain(presets.flat_map(|preset| iter::once(preset.name()).chain(preset.aliases())))
}

fn explain_unknown(fault: &str, core: &'static CoreInfo) -> String {
    let owners = CoreInfo::all().filter(|other| Encoding::parse(fault, Some(other)).is_ok());
    let (relatives, strangers): (Vec<_>, Vec<_>) =
        owners.partition(|owner| owner.family() == core.family());
    if let Some(owners) = [relatives, strangers]
        .iter()
        .find(|owners| !owners.is_empty())
    {
        let owners = owners.iter().map(|core| core.name()).join(", ");
        return format!("\nnote: {fault} is an event of {owners}");
    }
    let help = suggest_event(fault, core);
    match folded(fault) {
        _ if !help.is_empty() => help,
        name if name.starts_with("PAPI_") => format!(
            "\nnote: only those of PAPI's presets that are one event are taken; \
             `tickmark list {} --filter PAPI` shows them",
            core.name()
        ),
        name if name.contains(['{', '}']) => {
            "\nhelp: leave out perf's braces: a plan counts its events together".into()
        }
        name if PERFS_OWN.contains(&&*name) => {
            "\nnote: perf makes this figure itself, with no hardware counter".into()
        }
        _ => format!("\nhelp: `tickmark list {}` shows its events", core.name()),
    }
}

/// Offers a name only if the core has it, and all that `fault` may be a slip for are that event.
fn suggest_event(fault: &str, core: &'static CoreInfo) -> String {
    let vocabulary = Vocabulary::new(CoreInfo::all().flat_map(event_names));
    let slips = Vec::from_iter(event_names(core).filter(|name| vocabulary.is_slip(fault, name)));
    let events = slips
        .iter()
        .map(|name| Encoding::parse(name, Some(core)).ok());
    let is_clear = matches!(events.dedup().exactly_one(), Ok(Some(_)));
    offer(slips.first().filter(|_| is_clear))
}
