//! Puts a page's blocks where the comments of its scaffold say, and keeps the origin of each line.

use anyhow::{Context, Result, ensure};

use crate::page::{Block, Language, Page};

const WHOLE: &str = "// example: ";
const STATEMENTS: &str = "// statements: ";

/// A scaffold with its blocks in place.
#[derive(Default)]
pub struct Filled {
    pub code: String,
    /// The first line, in the page, of each block that it has.
    pub placed: Vec<usize>,
    /// `FILE:LINE` for each line of the code.
    origins: Vec<String>,
}

impl Filled {
    pub fn new(name: &str, scaffold: &str, language: Language, page: &Page) -> Result<Self> {
        let mut filled = Self::default();
        for (number, line) in (1..).zip(scaffold.lines()) {
            let origin = format!("{name}:{number}");
            let find = |words: &str| page.find(language, words).context(origin.clone());
            if let Some(words) = line.trim().strip_prefix(WHOLE) {
                filled.place(page, find(words)?, None);
            } else if let Some(words) = line.trim().strip_prefix(STATEMENTS) {
                ensure!(language == Language::C, "{origin}: only C needs that form");
                let block = find(words)?;
                filled.place(page, block, Some(paragraph_of(words, &block.code)));
                filled.push("}", origin);
            } else {
                filled.push(line, origin);
            }
        }
        Ok(filled)
    }

    /// Makes a compiler's messages about `file`, which holds the code, name the page or the scaffold.
    pub fn trace_back(&self, file: &str, messages: String) -> String {
        let lines = (1..).zip(&self.origins);
        lines.fold(messages, |messages, (number, origin)| {
            messages.replace(&format!("{file}:{number}:"), &format!("{origin}:"))
        })
    }

    /// Opens a C function before the block's line of index `body`.
    fn place(&mut self, page: &Page, block: &Block, body: Option<usize>) {
        self.placed.push(block.line);
        for (index, line) in block.code.lines().enumerate() {
            let origin = format!("{}:{}", page.name, block.line + index);
            if body == Some(index) {
                let opening = format!("void example_{}(void) {{", self.placed.len());
                self.push(&opening, origin.clone());
            }
            self.push(line, origin);
        }
    }

    fn push(&mut self, line: &str, origin: String) {
        self.code.extend([line, "\n"]);
        self.origins.push(origin);
    }
}

/// The index of the line that starts the paragraph with these words.
fn paragraph_of(words: &str, code: &str) -> usize {
    let before = code.split(words).next().unwrap_or_default();
    (before.rsplit_once("\n\n")).map_or(0, |(earlier, _)| earlier.lines().count() + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn filled(scaffold: &str) -> Filled {
        let text = "```c\nint a;\n\nint b;\n\nf(a);\ng(b);\n```\n```c\nint c;\n```\n";
        let page = Page::parse("page.md", text).unwrap();
        Filled::new("page.c", scaffold, Language::C, &page).unwrap()
    }

    #[test]
    fn statements_go_in_a_function_from_the_start_of_their_paragraph() {
        let filled = filled("// statements: g(\n");
        let code = "int a;\n\nint b;\n\nvoid example_1(void) {\nf(a);\ng(b);\n}\n";
        assert_eq!((&*filled.code, filled.placed), (code, vec![2]));
    }

    #[test]
    fn a_message_names_the_page_or_the_scaffold() {
        let filled = filled("// statements: g(\n  // example: int c\nint d;\n");
        let messages = "out.c:7:1 out.c:9:5 out.c:10:5 other.c:7:1".into();
        assert_eq!(
            filled.trace_back("out.c", messages),
            "page.md:7:1 page.md:10:5 page.c:3:5 other.c:7:1"
        );
    }
}
