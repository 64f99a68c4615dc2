//! Writes what `TICKMARK_DISABLE` puts in place of each function, from its declaration alone.
//!
//! The program must take the same path as with the library, so a call succeeds and its work runs.
//! Only a call that looks an item up fails, which ends the loop around it.

use anyhow::Result;

use super::declarations::{Declarations, Function, Variable};

const NO_SUCH_INDEX: &str = "TICKMARK_ERROR_NO_SUCH_INDEX";

/// gcc would otherwise keep one copy of a long stand-in that has several callers.
const ALWAYS_INLINE: &str = "\
#ifdef __GNUC__
#define TICKMARK_OFF_ static inline __attribute__((always_inline))
#else
#define TICKMARK_OFF_ static inline
#endif
";

/// A place for a call's results.
struct Output<'a> {
    pointer: &'a str,
    kind: &'a str,
    /// The parameter that says how many there are, if it is an array.
    length: Option<&'a str>,
}

/// The header with the switch in it.
pub fn add(header: &str) -> Result<String> {
    let all = Declarations::parse(header)?;
    let mut types = all.types.to_owned();
    // A handle that several files share cannot be optimised away, so it shrinks.
    for room in all.structs.iter().filter(|it| it.is_opaque()) {
        let (name, body) = (room.name, room.body);
        types = types.replace(
            &format!("{name} {{\n{body}\n"),
            &format!(
                "{name} {{\n#ifndef TICKMARK_DISABLE\n{body}\n#else\n  char opaque;\n#endif\n"
            ),
        );
    }
    let stand_ins = String::from_iter(all.functions.iter().map(|it| stand_in(&all, it)));
    let (prototypes, macros) = (all.prototypes, all.macros);
    Ok(format!(
        "{types}#ifndef TICKMARK_DISABLE\n\n{prototypes}#else // TICKMARK_DISABLE\n\n\
         {ALWAYS_INLINE}\n{stand_ins}#endif // TICKMARK_DISABLE\n\n{macros}"
    ))
}

fn stand_in(all: &Declarations<'_>, function: &Function<'_>) -> String {
    let has = |name: &str| function.parameters.iter().any(|it| it.name == name);
    let outputs = outputs(all, function);
    let mut lines = Vec::new();
    if !function.parameters.is_empty() {
        let unused = function.parameters.iter();
        let unused = Vec::from_iter(unused.map(|it| format!("(void){}", it.name)));
        lines.push(unused.join(", ") + ";");
    }
    for Variable { kind, name, .. } in &function.parameters {
        if *kind == "tickmark_work_fn" && *name != "handler" {
            lines.push(format!("if ({name}) {name}(context);"));
        }
    }
    for output in &outputs {
        let Output { pointer, kind, .. } = output;
        lines.extend(match output.length {
            // Such an array holds only as many items as were taken.
            Some(_) if has("taken") => continue,
            Some(length) => block(
                &format!("for (uint32_t i = 0; {pointer} && i < {length}; i++)"),
                blank(all, kind, &format!("{pointer}[i]")),
            ),
            None => block(
                &format!("if ({pointer})"),
                blank(all, kind, &format!("{pointer}[0]")),
            ),
        });
    }
    let result = match function.result.kind {
        "void" => None,
        "tickmark_status" if is_lookup(function, &outputs) => Some(NO_SUCH_INDEX),
        "tickmark_status" => Some("TICKMARK_OK"),
        "const char *" => Some("\"disabled\""),
        _ => Some("0"),
    };
    lines.extend(result.map(|value| format!("return {value};")));
    let prototype = Vec::from_iter(function.prototype.split_whitespace()).join(" ");
    block(&format!("TICKMARK_OFF_ {prototype}"), lines).join("\n") + "\n\n"
}

/// The pointers that a call writes results through, and not those to room that it keeps.
fn outputs<'a>(all: &Declarations<'a>, function: &Function<'a>) -> Vec<Output<'a>> {
    let parameters = &function.parameters;
    let output = |(at, parameter): (usize, &Variable<'a>)| {
        let kind = parameter.target()?;
        let next = parameters.get(at + 1).map(|it| it.name);
        let length = next.filter(|name| *name == "capacity");
        let is_room = match all.struct_named(kind) {
            Some(it) => it.is_opaque(),
            None => kind == "void" || (length.is_none() && next.is_some_and(is_size)),
        };
        let pointer = parameter.name;
        (!is_room).then_some(Output {
            pointer,
            kind,
            length,
        })
    };
    parameters.iter().enumerate().filter_map(output).collect()
}

fn is_size(name: &str) -> bool {
    matches!(name, "capacity" | "count" | "size" | "bytes" | "words")
}

/// Whether a call gives one of several items: it has results and takes a number, or says so.
fn is_lookup(function: &Function<'_>, outputs: &[Output<'_>]) -> bool {
    let is_index = |it: &Variable<'_>| it.kind == "uint32_t" && !is_size(it.name);
    function.comment.contains(NO_SUCH_INDEX)
        || (!outputs.is_empty() && function.parameters.iter().any(is_index))
}

/// Statements that make `place` say that nothing was counted.
fn blank(all: &Declarations<'_>, kind: &str, place: &str) -> Vec<String> {
    let Some(fields) = all.struct_named(kind).map(|it| &it.fields) else {
        let value = match kind {
            "const char *" => "\"\"",
            _ if place.ends_with(".marks") => "TICKMARK_MARK_NOT_COUNTING",
            _ if place.contains("verdict") => "TICKMARK_VERDICT_NOT_COUNTING",
            _ => "0",
        };
        return vec![format!("{place} = {value};")];
    };
    let blank_field = |Variable { kind, name, length }: &Variable<'_>| match length {
        Some(length) => block(
            &format!("for (uint32_t {name}_at = 0; {name}_at < {length}; {name}_at++)"),
            blank(all, kind, &format!("{place}.{name}[{name}_at]")),
        ),
        None => blank(all, kind, &format!("{place}.{name}")),
    };
    fields.iter().flat_map(blank_field).collect()
}

fn block(head: &str, body: Vec<String>) -> Vec<String> {
    let mut lines = vec![format!("{head} {{")];
    lines.extend(body.iter().map(|line| format!("  {line}")));
    lines.push("}".into());
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The stand-in for a function that today's header does not have.
    fn stand_in_for(declaration: &str) -> String {
        let header = format!(
            "typedef struct count {{\n  // Why.\n  uint32_t marks;\n}} count;\n\n\
             typedef struct row {{\n  struct count counts[2];\n  const char *name;\n}} row;\n\n\
             extern \"C\" {{\n#endif // __cplusplus\n\n{declaration};\n\n#ifdef __cplusplus\n}}"
        );
        let all = Declarations::parse(&header).unwrap();
        stand_in(&all, &all.functions[0])
    }

    #[test]
    fn a_new_lookup_fails_and_blanks_each_field() {
        let text = stand_in_for("tickmark_status get(uint32_t age,\n    struct row *row)");
        for line in [
            "row[0].counts[counts_at].marks = TICKMARK_MARK_NOT_COUNTING;",
            "row[0].name = \"\";",
            "return TICKMARK_ERROR_NO_SUCH_INDEX;",
        ] {
            assert!(text.contains(line), "{text}");
        }
        let next = format!("// Until {NO_SUCH_INDEX}.\ntickmark_status next(struct row *row)");
        assert!(stand_in_for(&next).contains("return TICKMARK_ERROR_NO_SUCH_INDEX;"));
    }

    #[test]
    fn room_that_a_new_call_keeps_is_left_alone() {
        let text =
            stand_in_for("tickmark_status keep(uint64_t *room, uint32_t words, uint32_t *kept)");
        assert!(!text.contains("room["), "{text}");
        assert!(text.contains("return TICKMARK_OK;"), "{text}");
    }
}
