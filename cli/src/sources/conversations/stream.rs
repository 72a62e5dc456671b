//! Reads JSON Lines and long JSON lists one value at a time, with a limit on each value.

use super::reading::{BAD_LINE, Reading};
use crate::encoding::{json_error, repair_surrogates};
use encoding_rs_io::DecodeReaderBytesBuilder;
use ruzstd::decoding::StreamingDecoder;
use serde::de::{self, Deserializer, SeqAccess};
use serde_json::Value;
use serde_json::value::RawValue;
use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::path::Path;

/// For one line, or one conversation of a list.
pub const MAX_VALUE_BYTES: u64 = 64 << 20;
/// Text unpacks to about ten times its packed size. Far more than that is a decompression bomb.
const MAX_EXPANSION: u64 = 200;
const ZSTD_MAGIC: &[u8] = &[0x28, 0xb5, 0x2f, 0xfd];
/// A format is recognised by one of its first values, so that a bad first one does not hide it.
pub const EARLY_VALUES: usize = 20;

/// The most that this many packed bytes may unpack to.
pub fn unpacked_limit(packed_bytes: u64) -> u64 {
    packed_bytes.saturating_mul(MAX_EXPANSION).max(MAX_VALUE_BYTES)
}

pub fn bomb() -> String {
    format!("it unpacks to over {MAX_EXPANSION} times its size, which is the limit")
}

pub fn too_large() -> String {
    format!("it is over the limit of {} MiB", MAX_VALUE_BYTES >> 20)
}

pub fn starts_with(path: &Path, magic: &[u8]) -> bool {
    let mut start = vec![0; magic.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == magic
}

/// A file's bytes, unpacked if it is Zstandard.
pub fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    Ok(if starts_with(path, ZSTD_MAGIC) { unpack(BufReader::new(file), size)? } else { Box::new(file) })
}

/// The bytes of a blob, unpacked if it is Zstandard.
pub fn open_blob(blob: Vec<u8>) -> io::Result<Box<dyn Read>> {
    let (size, is_packed) = (blob.len() as u64, blob.starts_with(ZSTD_MAGIC));
    let bytes = io::Cursor::new(blob);
    Ok(if is_packed { unpack(bytes, size)? } else { Box::new(bytes) })
}

fn unpack(packed: impl Read + 'static, size: u64) -> io::Result<Box<dyn Read>> {
    let source = StreamingDecoder::new(packed).map_err(io::Error::other)?;
    Ok(Box::new(Limited { source, left: Cell::new(unpacked_limit(size)), cause: bomb }))
}

/// A source that fails once it has given `left` more bytes.
struct Limited<R, L> {
    source: R,
    left: L,
    cause: fn() -> String,
}

impl<R: Read, L: std::borrow::Borrow<Cell<u64>>> Read for Limited<R, L> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        let left = self.left.borrow();
        left.set(left.get().checked_sub(count as u64).ok_or_else(|| io::Error::other((self.cause)()))?);
        Ok(count)
    }
}

/// UTF-8 without a byte order mark, from UTF-8 or from UTF-16 with one.
fn decoded(source: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source)
}

pub fn parse(json: &str) -> Result<Value, String> {
    let json = repair_surrogates(json.trim_start_matches('\u{feff}'));
    serde_json::from_str(&json).map_err(|error| format!("not JSON ({})", json_error(&error)))
}

/// Visits each line that is not blank, with its number.
fn each_line(
    source: impl Read,
    mut visit: impl FnMut(usize, Result<Value, String>) -> ControlFlow<()>,
) -> io::Result<()> {
    let mut source = BufReader::new(decoded(source));
    let mut line = Vec::new();
    for number in 1.. {
        line.clear();
        let length = source.by_ref().take(MAX_VALUE_BYTES + 1).read_until(b'\n', &mut line)? as u64;
        let flow = match length {
            0 => break,
            1..=MAX_VALUE_BYTES => {
                // JSON holds no bare carriage return inside a string, so one can only end a line.
                let mut values = line.split(|byte| *byte == b'\r').filter(|value| !value.trim_ascii().is_empty());
                values.try_for_each(|value| visit(number, parse_bytes(value)))
            }
            _ if line.ends_with(b"\n") => visit(number, Err(too_large())),
            _ => source.skip_until(b'\n').map(|_| visit(number, Err(too_large())))?,
        };
        if flow.is_break() {
            break;
        }
    }
    Ok(())
}

fn parse_bytes(json: &[u8]) -> Result<Value, String> {
    parse(str::from_utf8(json).map_err(|_| "not UTF-8; save the file as UTF-8")?)
}

/// Visits the good lines of a source that is called `name`, and reports the others.
pub fn read_lines(name: &str, source: io::Result<impl Read>, reading: &mut Reading, mut visit: impl FnMut(Value)) {
    let visit_line = |number, line| {
        match line {
            Ok(line) => visit(line),
            Err(cause) => reading.problem(BAD_LINE, format_args!("{name}, line {number}"), cause),
        }
        ControlFlow::Continue(())
    };
    if let Err(error) = source.and_then(|source| each_line(source, visit_line)) {
        reading.bad_file(name, error);
    }
}

/// Whether one of the first lines passes a test, and none of them is a memory to import.
pub fn has_early_line(source: impl Read, test: impl Fn(&Value) -> bool) -> bool {
    let (mut is_found, mut has_memory, mut seen) = (false, false, 0);
    // A source that breaks off is reported when it is read.
    let _ = each_line(source.take(MAX_VALUE_BYTES), |_, line| {
        let line = line.unwrap_or_default();
        is_found |= test(&line);
        has_memory |= line["text"].is_string() && (line["type"].is_null() || line["type"] == "memory");
        seen += 1;
        if has_memory || seen == EARLY_VALUES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    is_found && !has_memory
}

/// Visits the JSON of each item of a list, or of one object that stands alone. The error says where the list broke off.
pub fn each_item(source: impl Read, mut visit: impl FnMut(&str) -> ControlFlow<()>) -> Result<(), String> {
    let left = Cell::new(MAX_VALUE_BYTES);
    let mut source = BufReader::new(Limited { source: decoded(source), left: &left, cause: too_large });
    let is_list = source.fill_buf().map_err(|error| error.to_string())?.trim_ascii_start().first() != Some(&b'{');
    let mut json = serde_json::Deserializer::from_reader(source);
    let mut items = Items { visit: &mut visit, left: &left, count: 0, is_stopped: false };
    let outcome = if is_list {
        json.deserialize_seq(&mut items)
    } else {
        serde::Deserialize::deserialize(&mut json).map(|item: Box<RawValue>| items.take(&item))
    };
    match outcome.and_then(|()| json.end()) {
        Err(error) if !items.is_stopped => {
            Err(format!("reading stopped at conversation {}: {}", items.count + 1, json_error(&error)))
        }
        _ => Ok(()),
    }
}

struct Items<'a> {
    visit: &'a mut dyn FnMut(&str) -> ControlFlow<()>,
    /// What the next item may take.
    left: &'a Cell<u64>,
    count: usize,
    is_stopped: bool,
}

impl Items<'_> {
    fn take(&mut self, item: &RawValue) {
        self.left.set(MAX_VALUE_BYTES);
        self.count += 1;
        self.is_stopped = (self.visit)(item.get()).is_break();
    }
}

impl<'de> de::Visitor<'de> for &mut Items<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a list of conversations")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while !self.is_stopped
            && let Some(item) = list.next_element::<Box<RawValue>>()?
        {
            self.take(&item);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn items_of(source: impl Read) -> (Vec<String>, Result<(), String>) {
        let mut items = Vec::new();
        let outcome = each_item(source, |item| {
            items.push(item.to_owned());
            ControlFlow::Continue(())
        });
        (items, outcome)
    }

    #[test]
    fn a_list_that_breaks_off_gives_what_came_before() {
        let (items, outcome) = items_of(&br#" [{"a": "\ud83e"}, 2, {"b": "#[..]);
        assert_eq!(items, [r#"{"a": "\ud83e"}"#, "2"]);
        assert!(outcome.unwrap_err().starts_with("reading stopped at conversation 3"));
    }

    #[test]
    fn an_endless_item_is_refused() {
        let (items, outcome) = items_of(b"[1,".chain(io::repeat(b' ')));
        assert_eq!(items, ["1"]);
        assert!(outcome.unwrap_err().contains("over the limit of 64 MiB"));
    }

    #[test]
    fn a_bad_or_huge_line_does_not_hide_the_next() {
        let source = b"{\n".chain(io::repeat(b'x').take(MAX_VALUE_BYTES + 9)).chain(&b"\n\r\n7\r\n"[..]);
        let mut lines = Vec::new();
        let visit = |number, line: Result<Value, String>| {
            lines.push((number, line.ok()));
            ControlFlow::Continue(())
        };
        each_line(source, visit).unwrap();
        assert_eq!(lines, [(1, None), (2, None), (4, Some(7.into()))]);
    }
}
