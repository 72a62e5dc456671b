//! Reads the syntax of Markdown files into blocks. The component decides which memories they hold.

use super::conversations::is_session_note;
use super::{Component, Source, WHOLE_BYTES, entries, has_ending, is_named};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const MAX_DEPTH: usize = 127;
/// A page goes to the component once it has this many blocks, or spans this much of the file.
const PAGE_BLOCKS: usize = 1000;
const PAGE_BYTES: usize = 1 << 20;

/// A workspace's notes, or else all Markdown in a folder. A workspace's other files are instructions, not memories.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let is_note = |path: &PathBuf| path.is_file() && has_ending(path, &["md", "markdown"]);
    let all = entries(folder);
    if !all.iter().any(|path| ["memory", "memory.md", "agents.md"].iter().any(|name| is_named(path, name))) {
        return all.into_iter().filter(is_note).collect();
    }
    let daily = all.iter().filter(|path| is_named(path, "memory")).flat_map(|path| entries(path));
    all.iter().filter(|path| is_named(path, "memory.md")).cloned().chain(daily).filter(is_note).collect()
}

/// As [`files_in`], without the files that hold a conversation, which may be a guest's or a group's.
pub fn notes_in(folder: &Path) -> Vec<PathBuf> {
    files_in(folder).into_iter().filter(|path| !is_session_note(path)).collect()
}

pub fn unpack(path: &Path, text: &str, component: Component, source: &mut Source) -> Result<(), String> {
    super::within(text.len() as u64, WHOLE_BYTES, "the Markdown")?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut after = Value::Null;
    // Text from a web page has no-break spaces, after which a dash would start no list.
    each_page(&text.replace('\u{a0}', " "), |blocks, is_last| {
        let request = json!({"name": name, "blocks": blocks, "after": after, "isLast": is_last});
        let mut unpacked = component("unpack.notes", request).map_err(|failure| failure.message)?;
        after = unpacked["next"].take();
        source.add_unpacked(&unpacked)
    })
}

/// Visits a text's blocks a page at a time, with whether that page is the last.
fn each_page(text: &str, mut visit: impl FnMut(Vec<Value>, bool) -> Result<(), String>) -> Result<(), String> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut reader = BlockReader::default();
    let mut depth = 0;
    let mut page_start = 0;
    for (event, span) in Parser::new_ext(text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::List(_) | Tag::BlockQuote(_)) => depth += 1,
            Event::End(TagEnd::List(_) | TagEnd::BlockQuote(_)) => depth -= 1,
            _ => {}
        }
        if depth > MAX_DEPTH {
            let line = 1 + text[..span.start].matches('\n').count();
            return Err(format!("line {line} nests lists or quotes deeper than the limit of {MAX_DEPTH}"));
        }
        reader.read(event);
        if reader.blocks.len() == PAGE_BLOCKS || span.start > page_start + PAGE_BYTES {
            visit(std::mem::take(&mut reader.blocks), false)?;
            page_start = page_start.max(span.start);
        }
    }
    visit(reader.blocks, true)
}

/// Folds the parser's events into top-level blocks of plain text, as `block` in the WIT describes them.
#[derive(Default)]
struct BlockReader {
    blocks: Vec<Value>,
    /// The block or cell being read.
    text: String,
    cells: Vec<String>,
    /// How many list items are open.
    depth: usize,
    link: Option<String>,
}

impl BlockReader {
    fn read(&mut self, event: Event) {
        match event {
            Event::Text(text) | Event::InlineHtml(text) | Event::Html(text) => self.text.push_str(&text),
            Event::Code(code) => self.text.push_str(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak => self.text.push('\n'),
            Event::Start(Tag::Link { dest_url, .. }) => self.link = Some(dest_url.into_string()),
            Event::End(TagEnd::Link) => {
                let address = self.link.take().filter(|address| !self.text.ends_with(address.as_str()));
                self.text.extend(address.map(|address| format!(" ({address})")));
            }
            Event::Start(Tag::Item) => {
                self.text.push_str(if self.depth > 0 { "\n- " } else { "" });
                self.depth += 1;
            }
            Event::End(TagEnd::Item) if self.depth > 1 => self.depth -= 1,
            Event::End(TagEnd::Item) => {
                self.depth = 0;
                self.finish("item");
            }
            Event::Start(Tag::CodeBlock(_))
            | Event::End(TagEnd::Paragraph | TagEnd::Heading(_) | TagEnd::TableCell)
                if self.depth > 0 =>
            {
                self.text.push('\n');
            }
            Event::Start(Tag::List(_) | Tag::Table(_)) if self.depth == 0 => self.finish("start"),
            Event::End(end) if self.depth == 0 => self.end(end),
            _ => {}
        }
    }

    fn end(&mut self, end: TagEnd) {
        match end {
            TagEnd::Heading(HeadingLevel::H1) => self.finish("title"),
            TagEnd::Heading(_) => self.finish("heading"),
            TagEnd::Paragraph => self.finish("paragraph"),
            TagEnd::CodeBlock => self.finish("code"),
            TagEnd::HtmlBlock => self.finish("html"),
            TagEnd::MetadataBlock(_) => self.text.clear(),
            TagEnd::TableCell => {
                let cell = self.take_text();
                self.cells.push(cell);
            }
            TagEnd::TableHead => self.finish("columns"),
            TagEnd::TableRow => self.finish("row"),
            TagEnd::List(_) | TagEnd::Table => self.finish("end"),
            _ => {}
        }
    }

    fn finish(&mut self, kind: &str) {
        let block = json!({"kind": kind, "text": self.take_text(), "cells": std::mem::take(&mut self.cells)});
        self.blocks.push(block);
    }

    fn take_text(&mut self) -> String {
        std::mem::take(&mut self.text).trim().replace("\n\n- ", "\n- ")
    }
}
