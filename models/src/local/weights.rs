//! Reads tensors, or single rows of them, from a safetensors file.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use parking_lot::Mutex;
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

const MAX_HEADER_BYTES: u64 = 16 << 20;
const PIECE_VALUES: usize = 24 << 10;

/// The file is read and not mapped: mapped pages count as resident, and the kernel maps many for each row touched.
pub struct Weights {
    file: Mutex<File>,
    metadata: Metadata,
    data_start: u64,
}

/// A matrix that stays on disk.
pub struct Table {
    start: usize,
    rows: usize,
    columns: usize,
    dtype: Dtype,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self, String> {
        let open = || -> Result<Self, Box<dyn std::error::Error>> {
            let mut file = File::open(path)?;
            let mut length = [0; 8];
            file.read_exact(&mut length)?;
            let length = u64::from_le_bytes(length).min(MAX_HEADER_BYTES);
            let mut header = vec![0; length as usize];
            file.read_exact(&mut header)?;
            let metadata: Metadata = serde_json::from_slice(&header)?;
            let data_start = 8 + length;
            if file.metadata()?.len() < data_start + metadata.data_len() as u64 {
                return Err("the file is cut short".into());
            }
            Ok(Self { file: Mutex::new(file), metadata, data_start })
        };
        open().map_err(|error| format!("cannot read {}: {error}; delete it and download it again", path.display()))
    }

    /// A whole tensor of this shape.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, String> {
        let info = self.find_shaped(name, shape)?;
        self.read(info.data_offsets.0, shape.iter().product(), info.dtype)
    }

    /// Reads a matrix in small pieces, which stay in the cache while `visit` works on their rows.
    pub fn each_row(&self, name: &str, shape: [usize; 2], mut visit: impl FnMut(&[f32])) -> Result<(), String> {
        let info = self.find_shaped(name, &shape)?;
        let [rows, columns] = shape;
        let piece_rows = PIECE_VALUES.div_ceil(columns);
        for first in (0..rows).step_by(piece_rows) {
            let start = info.data_offsets.0 + first * columns * info.dtype.bitsize() / 8;
            let piece = self.read(start, piece_rows.min(rows - first) * columns, info.dtype)?;
            piece.chunks(columns).for_each(&mut visit);
        }
        Ok(())
    }

    pub fn table(&self, name: &str, columns: usize) -> Result<Table, String> {
        let info = self.find(name)?;
        match info.shape[..] {
            [rows, found] if found == columns => {
                Ok(Table { start: info.data_offsets.0, rows, columns, dtype: info.dtype })
            }
            _ => Err(format!("{name} has the shape {:?} where {columns} columns are needed", info.shape)),
        }
    }

    pub fn row(&self, table: &Table, row: usize) -> Result<Vec<f32>, String> {
        if row >= table.rows {
            return Err("its tokenizer does not match its weights".into());
        }
        self.read(table.start + row * table.columns * table.dtype.bitsize() / 8, table.columns, table.dtype)
    }

    fn find_shaped(&self, name: &str, shape: &[usize]) -> Result<&TensorInfo, String> {
        let info = self.find(name)?;
        if info.shape != shape {
            return Err(format!("{name} has the shape {:?} where {shape:?} is needed", info.shape));
        }
        Ok(info)
    }

    /// Models with a task head keep the encoder under a prefix.
    fn find(&self, name: &str) -> Result<&TensorInfo, String> {
        let found = ["", "bert.", "roberta."].iter().find_map(|prefix| self.metadata.info(&format!("{prefix}{name}")));
        found.ok_or_else(|| format!("its weights have no {name}"))
    }

    fn read(&self, start: usize, count: usize, dtype: Dtype) -> Result<Vec<f32>, String> {
        let mut bytes = vec![0; count * dtype.bitsize() / 8];
        {
            let mut file = self.file.lock();
            file.seek(SeekFrom::Start(self.data_start + start as u64))
                .and_then(|_| file.read_exact(&mut bytes))
                .map_err(|error| format!("cannot read its weights: {error}"))?;
        }
        match dtype {
            Dtype::F32 => Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect()),
            // A BF16 is the upper half of an F32.
            Dtype::BF16 => {
                let widen = |half: &[u8; 2]| f32::from_bits(u32::from(u16::from_le_bytes(*half)) << 16);
                Ok(bytes.as_chunks().0.iter().map(widen).collect())
            }
            other => Err(format!("its weights are {other:?}, and only F32 and BF16 run locally")),
        }
    }
}
