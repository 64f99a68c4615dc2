//! Reads the structs and prototypes back from the C that cbindgen writes.

use anyhow::{Context, Result};

/// A parameter, a field, or a function's name with its result.
#[derive(Clone, Copy)]
pub struct Variable<'a> {
    /// Such as `const char *`.
    pub kind: &'a str,
    pub name: &'a str,
    /// The length, if it is an array.
    pub length: Option<&'a str>,
}

impl<'a> Variable<'a> {
    fn parse(text: &'a str) -> Result<Self> {
        let (head, length) = match text.trim().split_once('[') {
            Some((head, tail)) => (head, tail.strip_suffix(']')),
            None => (text.trim(), None),
        };
        let end_of_kind = head.rfind([' ', '*']);
        let end_of_kind = end_of_kind.with_context(|| format!("`{text}` declares nothing"))?;
        let (kind, name) = head.split_at(end_of_kind + 1);
        let kind = kind.trim_start_matches("struct ").trim_end();
        Ok(Self { kind, name, length })
    }

    /// The type that can be written through this pointer, if it is one.
    pub fn target(self) -> Option<&'a str> {
        let target = self.kind.strip_suffix('*')?.trim_end();
        (!target.starts_with("const ") || target.ends_with('*')).then_some(target)
    }
}

pub struct Struct<'a> {
    pub name: &'a str,
    /// The lines between its braces.
    pub body: &'a str,
    pub fields: Vec<Variable<'a>>,
}

impl Struct<'_> {
    /// Whether it is only room for the library.
    pub fn is_opaque(&self) -> bool {
        self.fields.iter().all(|it| it.name.starts_with("opaque"))
    }
}

pub struct Function<'a> {
    pub comment: &'a str,
    /// Without its semicolon.
    pub prototype: &'a str,
    pub result: Variable<'a>,
    pub parameters: Vec<Variable<'a>>,
}

/// A header in three parts, and what they declare.
pub struct Declarations<'a> {
    pub types: &'a str,
    pub prototypes: &'a str,
    pub macros: &'a str,
    pub structs: Vec<Struct<'a>>,
    pub functions: Vec<Function<'a>>,
}

impl<'a> Declarations<'a> {
    pub fn parse(header: &'a str) -> Result<Self> {
        const START: &str = "extern \"C\" {\n#endif // __cplusplus\n\n";
        const END: &str = "#ifdef __cplusplus\n}";
        let start = header.find(START).context("no start of the prototypes")?;
        let (types, rest) = header.split_at(start + START.len());
        let (prototypes, macros) =
            rest.split_at(rest.find(END).context("no end of the prototypes")?);
        let structs = types.split("typedef struct ").skip(1).filter_map(|text| {
            let (name, rest) = text.split_once(' ')?;
            Some((name, rest.strip_prefix("{\n")?.split_once("\n}")?.0))
        });
        let functions = prototypes.split_terminator(";\n\n").map(parse_function);
        Ok(Self {
            types,
            prototypes,
            macros,
            structs: structs.map(parse_struct).collect::<Result<_>>()?,
            functions: functions.collect::<Result<_>>()?,
        })
    }

    pub fn struct_named(&self, name: &str) -> Option<&Struct<'a>> {
        self.structs.iter().find(|it| it.name == name)
    }
}

fn parse_struct<'a>((name, body): (&'a str, &'a str)) -> Result<Struct<'a>> {
    let lines = body.lines().filter(|it| !it.trim().starts_with("//"));
    let fields = lines.map(|line| Variable::parse(line.trim_end_matches(';')));
    let fields = fields.collect::<Result<_>>()?;
    Ok(Struct { name, body, fields })
}

fn parse_function(text: &str) -> Result<Function<'_>> {
    let comments = text.split_inclusive('\n');
    let comments = comments.take_while(|line| line.starts_with("//"));
    let (comment, prototype) = text.split_at(comments.map(str::len).sum());
    let parts = prototype
        .strip_suffix(')')
        .and_then(|it| it.split_once('('));
    let (result, list) = parts.with_context(|| format!("`{prototype}` is no prototype"))?;
    let parameters = list.split(',').filter(|it| *it != "void");
    Ok(Function {
        comment,
        prototype,
        result: Variable::parse(result)?,
        parameters: parameters.map(Variable::parse).collect::<Result<_>>()?,
    })
}
