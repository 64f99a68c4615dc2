//! Parses the names of cores and events, and suggests the nearest valid one for a typo.

use std::iter;

use anyhow::{Error, Result, anyhow};
use tickmark::Feature;
use tickmark::catalog::{CoreInfo, Encoding, ParseError, ParseErrorKind};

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
    let item = text[..error.span().start].rsplit(',').next().unwrap_or("");
    let core = match item.split_once("::") {
        Some((name, _)) => CoreInfo::named(name.trim()),
        None => default,
    };
    let help = match (error.kind(), core) {
        (ParseErrorKind::TooLong, _) => "\nhelp: give a long list as several arguments".into(),
        (ParseErrorKind::MissingCore, _) => "\nhelp: write CORE::EVENT, or give --core".into(),
        (ParseErrorKind::UnknownCore, _) => suggest(fault, core_names()),
        (ParseErrorKind::UnknownEvent, Some(core)) => suggest_event(fault, core),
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

/// The modifiers that a core takes, such as `:k :u :counter=N`.
pub fn modifier_list(core: &CoreInfo) -> String {
    let modes = core.modifiers().map(|(letter, _)| format!(":{letter} "));
    modes.chain([":counter=N".into()]).collect()
}

fn core_names() -> impl Iterator<Item = &'static str> {
    CoreInfo::all().flat_map(|core| iter::once(core.name()).chain(core.aliases().iter().copied()))
}

fn suggest_event(fault: &str, core: &'static CoreInfo) -> String {
    let rows = core.events().iter();
    let names = rows.flat_map(|row| iter::once(row.name).chain(row.aliases.iter().copied()));
    let mut help = suggest(
        fault,
        names.chain(core.presets().map(|(preset, _)| preset.name())),
    );
    let relatives: Vec<_> = CoreInfo::all()
        .filter(|other| other.family() == core.family())
        .filter(|other| Encoding::parse(fault, Some(other)).is_ok())
        .map(CoreInfo::name)
        .collect();
    if !relatives.is_empty() {
        help += &format!("\nnote: {fault} is an event of {}", relatives.join(", "));
    }
    help
}

/// A line that offers the nearest of `names`: the first, where several are as near.
pub fn suggest<'n>(typed: &str, names: impl Iterator<Item = &'n str>) -> String {
    let typed = folded(typed);
    // Edits alone would put any short name before one that the user merely cut short.
    let distance = |name: &str| {
        let name = folded(name);
        let edits = strsim::osa_distance(&typed, &name);
        (edits > 1 && !name.contains(&typed), edits)
    };
    match names.min_by_key(|name| distance(name)) {
        Some(name) => format!("\nhelp: the nearest valid name is {name}"),
        None => String::new(),
    }
}

/// The name in upper case with `_` for `-`, for comparing.
pub fn folded(name: &str) -> String {
    name.to_ascii_uppercase().replace('-', "_")
}
