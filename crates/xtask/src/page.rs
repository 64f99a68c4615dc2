//! Reads the blocks of code in a page of the manual.

use anyhow::{Result, bail};
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use crate::paths;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Rust,
    C,
    /// Commands, output or settings.
    Other,
}

impl Language {
    /// Refuses an unknown tag, under which code could go uncompiled.
    fn of(tag: &str) -> Option<Self> {
        match tag {
            "rust" | "rust,no_run" => Some(Self::Rust),
            "c" => Some(Self::C),
            "console" | "ini" | "sh" | "text" | "toml" => Some(Self::Other),
            _ => None,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Block {
    pub language: Language,
    /// The number of its first line of code.
    pub line: usize,
    pub code: String,
}

#[derive(Debug)]
pub struct Page {
    /// Its path from the root.
    pub name: String,
    pub blocks: Vec<Block>,
}

impl Page {
    pub fn read(name: &str) -> Result<Self> {
        Self::parse(name, &paths::read(name)?)
    }

    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let (mut blocks, mut open) = (Vec::new(), None);
        for (event, range) in Parser::new(text).into_offset_iter() {
            match (event, &mut open) {
                (Event::Start(Tag::CodeBlock(kind)), _) => {
                    let fence = text[..range.start].matches('\n').count() + 1;
                    let tag = match &kind {
                        CodeBlockKind::Fenced(tag) => tag,
                        CodeBlockKind::Indented => "",
                    };
                    let Some(language) = Language::of(tag) else {
                        bail!("{name}:{fence}: tag the block `rust`, `c` or `text`, not `{tag}`");
                    };
                    open = Some(Block {
                        language,
                        line: fence + 1,
                        code: String::new(),
                    });
                }
                (Event::Text(code), Some(block)) => block.code += &code,
                (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
                _ => {}
            }
        }
        let name = name.to_owned();
        Ok(Self { name, blocks })
    }

    /// The one block in this language that has these words.
    pub fn find(&self, language: Language, words: &str) -> Result<&Block> {
        let matches = |block: &&Block| block.language == language && block.code.contains(words);
        match Vec::from_iter(self.blocks.iter().filter(matches))[..] {
            [block] => Ok(block),
            [] => bail!("no block of {} has `{words}`", self.name),
            [first, second, ..] => bail!(
                "`{words}` is in the blocks at both {0}:{1} and {0}:{2}",
                self.name,
                first.line,
                second.line
            ),
        }
    }
}

/// A Rust block that a job builds for itself.
#[derive(Clone, Copy)]
pub struct Example {
    pub page: &'static str,
    words: &'static str,
}

impl Example {
    pub const fn new(page: &'static str, words: &'static str) -> Self {
        Self { page, words }
    }

    pub fn block(self) -> Result<Block> {
        let page = Page::read(self.page)?;
        page.find(Language::Rust, self.words).cloned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_found_in_a_list_or_a_quote_and_by_either_fence() {
        let text = "1. Step\n\n   ```c\n   a;\n   b;\n   ```\n\n> ~~~rust\n> a\n> ~~~\n";
        let page = Page::parse("page", text).unwrap();
        let found = [Language::C, Language::Rust].map(|language| page.find(language, "a").unwrap());
        assert_eq!(
            found.map(|block| (block.line, &*block.code)),
            [(4, "a;\nb;\n"), (9, "a\n")]
        );
    }

    #[test]
    fn a_block_that_could_hide_code_is_refused() {
        for block in [
            "```\na\n```",
            "```rust,ignore\na\n```",
            "```cpp\na\n```",
            "    a",
        ] {
            let error = Page::parse("page", &format!("Text\n\n{block}\n")).unwrap_err();
            assert!(error.to_string().starts_with("page:3: "), "{error}");
        }
    }

    #[test]
    fn words_must_pick_one_block() {
        let page = Page::parse("page", "```c\na b\n```\n```c\na\n```\n").unwrap();
        let found = ["a", "b", "c"].map(|words| page.find(Language::C, words).is_ok());
        assert_eq!(found, [false, true, false]);
    }
}
