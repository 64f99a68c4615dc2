//! Writes rustdoc's JSON types as text that stays the same when code only moves or is respelt.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

/// Stands for an item of ours that users of the release cannot name.
pub const PRIVATE: &str = "{private}";

/// One crate's JSON, with the name that the release gives each item, by its id.
pub struct Crate<'a> {
    pub json: &'a Value,
    pub names: BTreeMap<String, &'a str>,
}

impl Crate<'_> {
    pub fn item(&self, id: &Value) -> &Value {
        &self.json["index"][id.to_string()]
    }

    pub fn name(&self, id: &Value) -> String {
        let known = &self.json["paths"][id.to_string()];
        if known["crate_id"].as_u64() > Some(0) {
            return self.join(&known["path"], "::");
        }
        self.names
            .get(&id.to_string())
            .map_or(PRIVATE, |it| it)
            .into()
    }

    /// Anything that has no rule here is written out whole, so that no change in it is missed.
    pub fn show(&self, value: &Value) -> String {
        let (kind, it) = match value {
            Value::Null | Value::Bool(false) => return String::new(),
            Value::String(text) => return text.clone(),
            Value::Array(_) => return self.join(value, ", "),
            Value::Object(_) if value["id"].is_number() => return self.path(value),
            Value::Object(fields) if fields.len() == 1 => tagged(value),
            Value::Object(fields) => {
                let shown = fields.iter().map(|(key, it)| (key, self.show(it)));
                let shown = shown.filter(|(_, it)| !it.is_empty());
                let shown = Vec::from_iter(shown.map(|(key, it)| format!("{key}={it}")));
                return format!("{{{}}}", shown.join(" "));
            }
            _ => return value.to_string(),
        };
        let part = |key: &str| self.show(&it[key]);
        match kind {
            "resolved_path" | "generic" | "primitive" | "type" | "lifetime" => self.show(it),
            "const" => part("expr"),
            "tuple" => format!("({})", self.show(it)),
            "array" => format!("[{}; {}]", part("type"), part("len")),
            "borrowed_ref" => {
                let mutable = if it["is_mutable"] == true { "mut " } else { "" };
                let lifetime = it["lifetime"].as_str().unwrap_or("'_");
                format!("&{lifetime} {mutable}{}", part("type"))
            }
            // `T::Core` and `<T as Pmu>::Core` are the same type.
            "qualified_path" => {
                format!("<{}>::{}{}", part("self_type"), part("name"), part("args"))
            }
            "trait_bound" if it["modifier"] == "maybe" => format!("?{}", part("trait")),
            "trait_bound" => part("trait"),
            "impl_trait" => {
                let bounds = BTreeSet::from_iter(list(it).map(|bound| self.show(bound)));
                format!("impl {}", Vec::from_iter(bounds).join(" + "))
            }
            _ => format!("{kind}({})", self.show(it)),
        }
    }

    /// Writes default arguments out, and an alias as the type that it stands for.
    fn path(&self, path: &Value) -> String {
        let (name, angled) = (self.name(&path["id"]), &path["args"]["angle_bracketed"]);
        if angled.is_null() && !path["args"].is_null() {
            return format!("{name} {}", self.show(&path["args"]));
        }
        let (kind, definition) = tagged(&self.item(&path["id"])["inner"]);
        let mut args = Vec::from_iter(list(&angled["args"]).map(|it| self.show(it)));
        let mut given = BTreeMap::new();
        for (at, param) in list(&definition["generics"]["params"]).enumerate() {
            if at == args.len() {
                let default = self.show(&tagged(&param["kind"]).1["default"]);
                args.push(replace_words(&default, |word| given.get(word).cloned()));
            }
            given.insert(self.show(&param["name"]), args[at].clone());
        }
        if kind == "type_alias" {
            let aliased = self.show(&definition["type"]);
            return replace_words(&aliased, |word| given.get(word).cloned());
        }
        args.extend(list(&angled["constraints"]).map(|it| self.show(it)));
        if args.is_empty() || name == PRIVATE {
            return name;
        }
        format!("{name}<{}>", args.join(", "))
    }

    fn join(&self, values: &Value, separator: &str) -> String {
        Vec::from_iter(list(values).map(|it| self.show(it))).join(separator)
    }
}

/// The elements of an array, or none.
pub fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The variant and the content of a serialised enum.
pub fn tagged(value: &Value) -> (&str, &Value) {
    let first = value.as_object().and_then(|fields| fields.iter().next());
    first.map_or(("", &Value::Null), |(kind, it)| (kind, it))
}

/// Replaces names and lifetimes. A whole path is one word.
pub fn replace_words(text: &str, mut replace: impl FnMut(&str) -> Option<String>) -> String {
    let is_gap = |it: char| !it.is_alphanumeric() && !"_':".contains(it);
    let pieces = text.split_inclusive(is_gap).map(|piece| {
        let word = piece.trim_end_matches(is_gap);
        replace(word).unwrap_or_else(|| word.into()) + &piece[word.len()..]
    });
    pieces.collect()
}
