//! Lists a crate's public API from its rustdoc JSON, and finds what a later version lacks.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::render::{Crate, PRIVATE, list, replace_words, tagged};

/// What a use asks of the user: bounds, `unsafe`, or the items that an impl must have.
type Needs = BTreeSet<String>;

/// Traits that rustdoc lists for each type, but that we do not promise.
const UNPROMISED: [&str; 4] = ["Unpin", "UnwindSafe", "Freeze", "TrivialClone"];

/// Each of the release's facts must still be stated, and need no more than it did.
pub fn breaks(release: &Value, today: &Value) -> Vec<String> {
    let released = exports(release);
    let before = Facts::of(release, &released, true);
    let now = Facts::of(today, &released, false);
    let mut breaks = Vec::new();
    for (fact, needed) in &before {
        let stated = now.range((fact.clone(), Needs::new())..);
        let stated = stated.take_while(|(text, _)| text == fact);
        let more = stated.map(|(_, needs)| Vec::from_iter(needs - needed));
        match more.min_by_key(Vec::len) {
            None => breaks.push(format!("gone or changed: {fact}")),
            Some(more) if more.is_empty() => {}
            Some(more) => breaks.push(format!("needs more: {fact}: {}", more.join(", "))),
        }
    }
    breaks
}

/// The id of the item at each public path, by that path and the item's kind.
type Exports = BTreeMap<(String, String), Value>;

fn exports(json: &Value) -> Exports {
    fn walk(json: &Value, within: &[&Value], prefix: &str, found: &mut Exports) {
        let item = |id: &Value| &json["index"][id.to_string()];
        let parent = tagged(&item(within[0])["inner"]).1;
        for child in list(&parent["items"]).chain(list(&parent["variants"])) {
            let (kind, inner) = tagged(&item(child)["inner"]);
            let (id, name) = match kind {
                "use" => (&inner["id"], &inner["name"]),
                _ => (child, &item(child)["name"]),
            };
            let kind = tagged(&item(id)["inner"]).0;
            let mut path = prefix.to_owned();
            if inner["is_glob"] != true {
                path = format!("{prefix}::{}", name.as_str().unwrap_or_default());
                found.insert((path.clone(), kind.into()), id.clone());
            }
            if (kind == "module" || inner["is_glob"] == true) && !within.contains(&id) {
                walk(json, &[&[id], within].concat(), &path, found);
            }
        }
    }
    let mut found = Exports::new();
    walk(json, &[&json["root"]], "crate", &mut found);
    found
}

struct Facts<'a> {
    krate: &'a Crate<'a>,
    exports: &'a Exports,
    is_release: bool,
    found: BTreeSet<(String, Needs)>,
}

/// The generics around an item, what `Self` is there, and what else a use needs.
#[derive(Clone, Default)]
struct Scope<'a> {
    generics: Vec<&'a Value>,
    own_type: Option<String>,
    needs: Needs,
}

impl<'a> Scope<'a> {
    fn within(&self, item: &'a Value) -> Self {
        let mut scope = self.clone();
        scope.generics.push(&item["generics"]);
        scope
    }

    fn params(&self) -> impl Iterator<Item = &Value> {
        self.generics.iter().flat_map(|it| list(&it["params"]))
    }
}

impl<'a> Facts<'a> {
    fn of(json: &Value, released: &Exports, is_release: bool) -> BTreeSet<(String, Needs)> {
        let exports = &exports(json);
        // Wherever an item is now, it is called by the first of its paths in the release.
        let keys = released.keys().rev();
        let names = keys.filter_map(|key| Some((exports.get(key)?.to_string(), &*key.0)));
        let names = names.collect();
        let krate = &Crate { json, names };
        let found = BTreeSet::new();
        let mut facts = Facts {
            krate,
            exports,
            is_release,
            found,
        };
        for ((path, kind), id) in exports {
            match &**kind {
                "struct" | "enum" | "union" | "trait" => facts.definition(path, krate.item(id)),
                "" => facts.state(&Scope::default(), &format!("{path} is {}", krate.name(id))),
                _ => drop(facts.member(&Scope::default(), path, krate.item(id))),
            }
        }
        for (_, item) in json["index"].as_object().into_iter().flatten() {
            if let ("impl", block) = tagged(&item["inner"]) {
                facts.implementation(block);
            }
        }
        facts.found
    }

    /// States an item's signature, and returns it with its scope.
    fn member(&mut self, outer: &Scope<'a>, path: &str, item: &'a Value) -> (String, Scope<'a>) {
        let (krate, (kind, it)) = (self.krate, tagged(&item["inner"]));
        let mut scope = outer.within(it);
        // A caller can name a function's types, but seldom its lifetimes.
        let params = list(&it["generics"]["params"]).filter_map(|param| {
            let name = krate.show(&param["name"]);
            match tagged(&param["kind"]) {
                ("lifetime", _) if kind == "function" => None,
                ("const", it) => Some(format!("{name} of {}", krate.show(&it["type"]))),
                (_, it) => (it["is_synthetic"] != true).then_some(name),
            }
        });
        let params = Vec::from_iter(params).join(", ");
        let mut text = format!("{kind} {path}<{params}>").replace("<>", "");
        if kind == "function" {
            let inputs = list(&it["sig"]["inputs"]).map(|input| {
                let receiver = if input[0] == "self" { "self: " } else { "" };
                format!("{receiver}{}", krate.show(&input[1]))
            });
            let (inputs, mut header) = (Vec::from_iter(inputs).join(", "), it["header"].clone());
            if header["is_unsafe"].take() == true {
                scope.needs.insert("unsafe".into());
            }
            if header["is_const"].take() != true {
                scope.needs.insert("a call at run time".into());
            }
            let output = krate.show(&it["sig"]["output"]);
            text += &format!("({inputs}) -> {output} {}", krate.show(&header));
        } else if !it["type"].is_null() {
            text += &format!(" = {}", krate.show(&it["type"]));
        }
        self.state(&scope, &text);
        for bound in list(&it["bounds"]).map(|it| krate.show(it)) {
            if !bound.starts_with(PRIVATE) {
                self.state(&scope, &format!("{text} is {bound}"));
            }
        }
        (text, scope)
    }

    /// A type or a trait.
    fn definition(&mut self, path: &str, item: &'a Value) {
        let (krate, (kind, it)) = (self.krate, tagged(&item["inner"]));
        let (head, scope) = self.member(&Scope::default(), path, item);
        let mut more = vec![format!("is {}", krate.name(&item["id"]))];
        more.extend((it["is_dyn_compatible"] == true).then(|| "can be dyn".into()));
        more.extend(list(&item["attrs"]).filter_map(|it| Some(it.get("repr")?.to_string())));
        for param in scope.params() {
            let default = krate.show(&tagged(&param["kind"]).1["default"]);
            let name = krate.show(&param["name"]);
            more.extend((!default.is_empty()).then(|| format!("has {name} = {default}")));
        }
        for fact in more {
            self.state(&scope, &format!("{head} {fact}"));
        }
        match kind {
            "trait" => self.trait_items(&scope, &head, item),
            _ => self.parts(&scope, &head, item),
        }
    }

    fn trait_items(&mut self, scope: &Scope<'a>, head: &str, item: &'a Value) {
        let (krate, it) = (self.krate, &item["inner"]["trait"]);
        let is_open = !self.is_sealed(&item["id"]);
        let mut whole = scope.clone();
        let required = &mut whole.needs;
        required.extend(list(&it["bounds"]).map(|it| krate.show(it)));
        required.extend((it["is_unsafe"] == true).then(|| "unsafe".into()));
        for member in list(&it["items"]).map(|id| krate.item(id)) {
            let (name, (kind, it)) = (krate.show(&member["name"]), tagged(&member["inner"]));
            let default = if kind == "assoc_type" {
                "type"
            } else {
                "value"
            };
            if it["has_body"] != true && it[default].is_null() {
                required.insert(name.clone());
            }
            required.extend(list(&it["bounds"]).map(|it| format!("{name} is {}", krate.show(it))));
            let (text, inner) = self.member(scope, &format!("<{head}>::{name}"), member);
            // An impl repeats the bounds, so these may not be loosened either.
            for need in self.needs(&inner, false).iter().filter(|_| is_open) {
                self.state(&inner, &format!("{text} lets an impl ask for {need}"));
            }
        }
        if is_open {
            self.state(&whole, &format!("{head} can be implemented"));
        }
    }

    fn is_sealed(&self, id: &Value) -> bool {
        let Some(it) = self.krate.item(id)["inner"].get("trait") else {
            return self.krate.name(id) == PRIVATE;
        };
        let mut supertraits = list(&it["bounds"]).filter_map(|it| it.get("trait_bound"));
        !self.exports.values().any(|exported| exported == id)
            || supertraits.any(|it| self.is_sealed(&it["trait"]["id"]))
    }

    /// The fields of a struct or a variant, or the variants of an enum.
    fn parts(&mut self, scope: &Scope<'a>, head: &str, item: &'a Value) {
        let (krate, it) = (self.krate, tagged(&item["inner"]).1);
        let (form, body) = it.get("kind").map_or(("", it), tagged);
        let ids = list(body)
            .chain(list(&body["fields"]))
            .chain(list(&body["variants"]));
        let mut can_grow = list(&item["attrs"]).any(|it| it == "non_exhaustive")
            || body["has_stripped_fields"] == true;
        let mut names = BTreeSet::new();
        for part in ids.map(|id| krate.item(id)) {
            let name = krate.show(&part["name"]);
            let path = format!("{head} . {name}");
            match tagged(&part["inner"]) {
                ("struct_field", it) => self.state(scope, &format!("{path} = {}", krate.show(it))),
                ("variant", it) => {
                    let value = krate.show(&it["discriminant"]["value"]);
                    self.state(scope, &format!("{path} {value}"));
                    self.parts(scope, &path, part);
                }
                _ => can_grow = true,
            }
            names.insert(name);
        }
        if !can_grow {
            self.state(scope, &format!("{head} is just {form}{names:?}"));
        }
    }

    fn implementation(&mut self, block: &'a Value) {
        let krate = self.krate;
        let (own_type, of) = (krate.show(&block["for"]), krate.show(&block["trait"]));
        if !block["blanket_impl"].is_null()
            || block["is_negative"] == true
            || [&own_type, &of].iter().any(|it| it.starts_with(PRIVATE))
            || UNPROMISED.iter().any(|it| of.ends_with(it))
        {
            return;
        }
        let head = format!("impl {of} for {own_type}");
        let mut scope = Scope::default().within(block);
        scope.own_type = Some(own_type.clone());
        if !of.is_empty() {
            self.state(&scope, &head);
        }
        for member in list(&block["items"]).map(|id| krate.item(id)) {
            let name = krate.show(&member["name"]);
            if of.is_empty() {
                self.member(&scope, &format!("<{own_type}>::{name}"), member);
            } else if tagged(&member["inner"]).0 == "assoc_type" {
                self.member(&scope, &format!("<{head}>::{name}"), member);
            }
        }
    }

    /// The needs of a scope with its bounds, wherever they are written.
    fn needs(&self, scope: &Scope<'_>, with_supertraits: bool) -> Needs {
        let (krate, mut needs) = (self.krate, scope.needs.clone());
        let mut bounds = Vec::new();
        for param in scope.params() {
            let (name, (kind, it)) = (krate.show(&param["name"]), tagged(&param["kind"]));
            if it["is_synthetic"] != true {
                needs.extend((kind == "type").then(|| format!("{name} is core::marker::Sized")));
                let own = list(&it["bounds"]).chain(list(&it["outlives"]));
                bounds.extend(own.map(|bound| (name.clone(), bound)));
            }
        }
        for predicate in scope
            .generics
            .iter()
            .flat_map(|it| list(&it["where_predicates"]))
        {
            match predicate.get("bound_predicate") {
                Some(it) => {
                    bounds.extend(list(&it["bounds"]).map(|b| (krate.show(&it["type"]), b)))
                }
                None => bounds.push((String::new(), predicate)),
            }
        }
        while let Some((subject, bound)) = bounds.pop() {
            if with_supertraits {
                let it = &krate.item(&bound["trait_bound"]["trait"]["id"])["inner"]["trait"];
                bounds.extend(list(&it["bounds"]).map(|bound| (subject.clone(), bound)));
            }
            match krate.show(bound).split_at_checked(1) {
                Some(("?", lifted)) => needs.remove(&format!("{subject} is {lifted}")),
                _ => needs.insert(format!("{subject} is {}", krate.show(bound))),
            };
        }
        needs
    }

    /// Records a fact, with its generic parameters numbered in the order that they appear.
    fn state(&mut self, scope: &Scope<'_>, text: &str) {
        let own_type = |word: &str| scope.own_type.clone().filter(|_| word == "Self");
        let text = replace_words(text, own_type);
        let mut order = Vec::new();
        let mut number = |word: &str| {
            scope.params().find(|param| param["name"] == word)?;
            if word.starts_with('\'') && text.matches(word).count() < 2 {
                return Some("'_".into());
            }
            if !order.iter().any(|it| it == word) {
                order.push(word.to_owned());
            }
            Some(format!("${}", order.iter().position(|it| it == word)?))
        };
        let fact = replace_words(text.trim_end(), &mut number);
        // What met a bound of the release also met that trait's supertraits.
        let needs = self.needs(scope, self.is_release).into_iter();
        let needs = needs.map(|it| replace_words(&replace_words(&it, own_type), &mut number));
        self.found.insert((fact, needs.collect()));
    }
}
