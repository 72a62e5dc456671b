//! The backup file: every record of a store, whichever kind it is, written and read as a stream.
//!
//! ```text
//! MYMEM BACKUP 1\n
//! {"writtenBy":"1.0.0","at":1767225600000}\n
//! 'T' (text) or 'B' (bytes), the key, the value      for each record
//! 'E', then the SHA-256 of all that came before
//! ```
//! A key or a value is its length, in four bytes with the lowest first, and then its bytes. Values are as the store
//! keeps them, so the backup of an encrypted store is encrypted.

use crate::metadata;
use crate::store::Sink;
use mymem_host::Fault;
use mymem_host::bindings::store::Value;
use ring::digest;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// How every backup starts.
pub const MAGIC: &str = "MYMEM BACKUP ";
const VERSION: u32 = 1;
const MAX_LINE_BYTES: u64 = 4096;
const MAX_FIELD_BYTES: usize = 64 << 20;

const TEXT: u8 = b'T';
const BYTES: u8 = b'B';
const END: u8 = b'E';

/// When a backup was made, and by which release.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Header {
    written_by: String,
    /// Milliseconds since 1970.
    at: i64,
}

impl Header {
    /// The header of a backup that is made now.
    pub fn now() -> Self {
        Self { written_by: env!("CARGO_PKG_VERSION").into(), at: mymem_host::unix_time_ms() }
    }
}

/// Writes a backup to any stream.
pub struct Writer<W: Write> {
    /// Names the destination in errors.
    name: String,
    output: BufWriter<W>,
    hash: digest::Context,
    /// The component's.
    pub records: u64,
}

impl<W: Write> Writer<W> {
    /// Writes the header. `name` is what errors call the destination.
    pub fn new(name: String, output: W) -> Result<Self, Fault> {
        Self::with_header(name, output, &Header::now())
    }

    fn with_header(name: String, output: W, header: &Header) -> Result<Self, Fault> {
        let hash = digest::Context::new(&digest::SHA256);
        let mut writer = Self { name, output: BufWriter::with_capacity(1 << 16, output), hash, records: 0 };
        writer.write(format!("{MAGIC}{VERSION}\n{}\n", serde_json::json!(header)).as_bytes())?;
        Ok(writer)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<(), Fault> {
        self.hash.update(bytes);
        self.output.write_all(bytes).map_err(|error| unwritable(&self.name, error))
    }
}

/// The fault for a file that cannot be written.
pub fn unwritable(name: &str, cause: impl std::fmt::Display) -> Fault {
    Fault::Storage(format!("cannot write {name}: {cause}"))
}

impl<W: Write> Sink for Writer<W> {
    fn put(&mut self, key: &str, value: &Value) -> Result<(), Fault> {
        let (kind, value) = match value {
            Value::Text(text) => (TEXT, text.as_bytes()),
            Value::Bytes(bytes) => (BYTES, &bytes[..]),
        };
        self.write(&[kind])?;
        for field in [key.as_bytes(), value] {
            if field.len() > MAX_FIELD_BYTES {
                return Err(unwritable(&self.name, "a record is over the limit of 64 MiB"));
            }
            self.write(&(field.len() as u32).to_le_bytes())?;
            self.write(field)?;
        }
        self.records += u64::from(!metadata::is_metadata(key));
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.write(&[END])?;
        self.write(self.hash.clone().finish().as_ref())?;
        self.output.flush().map_err(|error| unwritable(&self.name, error))
    }
}

/// A backup that gets its name once it is whole and on the disk.
pub struct BackupFile {
    path: PathBuf,
    /// None once it has its name.
    draft: Option<(File, TempPath)>,
    writer: Writer<File>,
    /// Whether to keep a backup that has no record of the component's.
    pub is_kept_when_empty: bool,
}

impl BackupFile {
    /// Starts a backup in a temporary file beside `path`.
    pub fn new(path: &Path) -> Result<Self, Fault> {
        Self::with_header(path, &Header::now())
    }

    /// For a backup that is written again, and is still of its own time and release.
    pub fn with_header(path: &Path, header: &Header) -> Result<Self, Fault> {
        let name = path.display().to_string();
        let draft = mymem_files::draft_of(path).map_err(|error| unwritable(&name, error))?.into_parts();
        let output = draft.0.try_clone().map_err(|error| unwritable(&name, error))?;
        Ok(Self {
            path: path.to_owned(),
            draft: Some(draft),
            writer: Writer::with_header(name, output, header)?,
            is_kept_when_empty: false,
        })
    }

    /// How many of the component's records have been written.
    pub fn records(&self) -> u64 {
        self.writer.records
    }

    /// Its path, if it was finished and worth keeping.
    pub fn kept(self) -> Option<PathBuf> {
        self.draft.is_none().then_some(self.path)
    }
}

impl Sink for BackupFile {
    fn put(&mut self, key: &str, value: &Value) -> Result<(), Fault> {
        self.writer.put(key, value)
    }

    fn finish(&mut self) -> Result<(), Fault> {
        self.writer.finish()?;
        let is_kept = self.writer.records > 0 || self.is_kept_when_empty;
        let Some((file, draft)) = self.draft.take_if(|_| is_kept) else { return Ok(()) };
        let named = file.sync_all().and_then(|()| draft.persist(&self.path).map_err(|failed| failed.error));
        named.map_err(|error| unwritable(&self.path.display().to_string(), error))?;
        mymem_files::sync_parent_folder(&self.path);
        Ok(())
    }
}

/// Gives the records. Only once it has ended without an error are they known to be whole.
pub struct Reader<R> {
    name: String,
    input: BufReader<R>,
    hash: digest::Context,
    has_ended: bool,
    /// When the backup was made, and by which release.
    pub header: Header,
    /// How many bytes have been read.
    pub position: u64,
}

impl<R: Read> Reader<R> {
    /// Reads and checks the header. `name` is what errors call the source.
    pub fn new(name: String, input: R) -> Result<Self, Fault> {
        let hash = digest::Context::new(&digest::SHA256);
        let mut reader =
            Self { name, input: BufReader::new(input), hash, has_ended: false, header: Header::now(), position: 0 };
        let first = reader.line()?;
        let Some(version) = first.strip_prefix(MAGIC) else {
            return Err(reader.refuse(match mymem_files::decode_lossy(first.as_bytes()) {
                line if line.starts_with('{') => "is not a MyMem backup; `mymem import` reads an export",
                line if line.starts_with("SQLite format") => {
                    "is a SQLite file, not a backup. Put it in a folder as memory.db, and run \
                     `mymem backup FILE --home` that folder"
                }
                line if line.starts_with(MAGIC) => "was saved as text, which damages it; copy it as a binary file",
                _ => "is not a MyMem backup",
            }));
        };
        let newer = "was written by a newer MyMem; upgrade MyMem to restore it";
        match version.trim_end_matches('\n').parse::<u32>() {
            Ok(VERSION) => {}
            Ok(later) if later > VERSION => return Err(reader.refuse(newer)),
            _ => return Err(reader.damaged("its first line was changed; copy it as a binary file")),
        }
        reader.header = serde_json::from_str(&reader.line()?).map_err(|_| reader.damaged("it has no header"))?;
        // Only the component knows the records' format, and a release may change that.
        if metadata::release_numbers(&reader.header.written_by)[..2]
            > metadata::release_numbers(env!("CARGO_PKG_VERSION"))[..2]
        {
            return Err(reader.refuse(newer));
        }
        Ok(reader)
    }

    fn record(&mut self) -> Result<Option<(String, Value)>, Fault> {
        let kind = self.bytes(1)?[0];
        if kind == END {
            let expected = self.hash.clone().finish();
            if self.bytes(digest::SHA256_OUTPUT_LEN)? != expected.as_ref() {
                return Err(self.damaged("its checksum does not match"));
            }
            return if self.line()?.is_empty() { Ok(None) } else { Err(self.damaged("something follows its end")) };
        }
        let value = |reader: &mut Self| match kind {
            TEXT => reader.text().map(Value::Text),
            BYTES => reader.field().map(Value::Bytes),
            _ => Err(reader.damaged("a record is of no known kind")),
        };
        Ok(Some((self.text()?, value(self)?)))
    }

    fn text(&mut self) -> Result<String, Fault> {
        String::from_utf8(self.field()?).map_err(|_| self.damaged("a record is not UTF-8"))
    }

    fn field(&mut self) -> Result<Vec<u8>, Fault> {
        match self.bytes(4)?.iter().rev().fold(0, |length, byte| length << 8 | usize::from(*byte)) {
            length @ ..=MAX_FIELD_BYTES => self.bytes(length),
            _ => Err(self.damaged("a record is over the limit of 64 MiB")),
        }
    }

    fn bytes(&mut self, length: usize) -> Result<Vec<u8>, Fault> {
        let mut bytes = vec![0; length];
        self.input.read_exact(&mut bytes).map_err(|error| self.unreadable(&error))?;
        self.hash.update(&bytes);
        self.position += length as u64;
        Ok(bytes)
    }

    fn line(&mut self) -> Result<String, Fault> {
        let mut line = Vec::new();
        let read = self.input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line);
        read.map_err(|error| self.unreadable(&error))?;
        self.hash.update(&line);
        self.position += line.len() as u64;
        Ok(String::from_utf8_lossy(&line).into_owned())
    }

    fn unreadable(&self, error: &io::Error) -> Fault {
        match error.kind() {
            io::ErrorKind::UnexpectedEof => self.damaged("it was cut short"),
            _ => self.refuse(&format!("cannot be read: {error}")),
        }
    }

    fn damaged(&self, cause: &str) -> Fault {
        self.refuse(&format!("is damaged: {cause}"))
    }

    fn refuse(&self, predicate: &str) -> Fault {
        Fault::Storage(format!("{} {predicate}. Nothing was changed", self.name))
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = Result<(String, Value), Fault>;

    fn next(&mut self) -> Option<Self::Item> {
        let record = if self.has_ended { None } else { self.record().transpose() };
        self.has_ended = !matches!(record, Some(Ok(_)));
        record
    }
}

/// What a whole backup holds.
pub struct Contents {
    /// How many of the records are the component's.
    pub records: u64,
    /// The id of the key that it is encrypted with.
    pub key_id: Option<String>,
}

/// Reads a whole backup, and fails unless its checksum matches.
pub fn inspect(name: &str, input: impl Read) -> Result<Contents, Fault> {
    let mut records = 0;
    let mut encryption = None;
    for record in Reader::new(name.into(), input)? {
        match record? {
            (key, value) if key == metadata::ENCRYPTION => encryption = Some(value),
            (key, _) => records += u64::from(!metadata::is_metadata(&key)),
        }
    }
    Ok(Contents { records, key_id: encryption.as_ref().map(metadata::key_id).transpose()? })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(file: &[u8]) -> Result<Vec<(String, Value)>, Fault> {
        Reader::new("the file".into(), file)?.collect()
    }

    #[test]
    fn every_cut_and_every_changed_byte_is_noticed() {
        let mut file = Vec::new();
        let mut writer = Writer::new("the file".into(), &mut file).unwrap();
        writer.put("a", &Value::Text("茶".into())).unwrap();
        writer.put("b", &Value::Bytes(vec![0, 255])).unwrap();
        writer.finish().unwrap();
        drop(writer);
        assert_eq!(
            read(&file).unwrap(),
            [("a".into(), Value::Text("茶".into())), ("b".into(), Value::Bytes(vec![0, 255]))]
        );
        for index in 0..file.len() {
            let mut changed = file.clone();
            changed[index] ^= 1;
            assert!(read(&changed).is_err() && read(&file[..index]).is_err(), "byte {index}");
        }
        assert!(read(&[&file[..], b"\n"].concat()).is_err());
    }
}
