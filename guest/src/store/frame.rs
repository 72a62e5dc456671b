//! Standard LZ4 and Zstandard frames, with checksums, which the `lz4` and `zstd` programs also read.

use lz4_flex::frame::{BlockMode, BlockSize, FrameDecoder, FrameEncoder, FrameInfo};
use ruzstd::decoding::StreamingDecoder;
use ruzstd::encoding::CompressionLevel;
use serde::{Deserialize, Serialize};
use std::io::{Read, Write};

/// The most that a frame may hold. Ours hold half of it at most.
pub const MAX_BYTES: usize = 1 << 20;
/// What the `zstd` program uses up to level 19.
const MAX_WINDOW_BYTES: u64 = 8 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Algorithm {
    Lz4,
    Zstd,
}

impl Algorithm {
    pub fn name(self) -> &'static str {
        ["lz4", "zstd"][self as usize]
    }
}

pub fn pack(algorithm: Algorithm, content: &str) -> Vec<u8> {
    if algorithm == Algorithm::Zstd {
        return ruzstd::encoding::compress_to_vec(content.as_bytes(), CompressionLevel::Fastest);
    }
    let layout = FrameInfo::new().block_size(BlockSize::Max64KB).block_mode(BlockMode::Linked).content_checksum(true);
    let mut encoder = FrameEncoder::with_frame_info(layout, Vec::new());
    encoder.write_all(content.as_bytes()).expect("a vector takes every write");
    encoder.finish().expect("a vector takes every write")
}

/// The error says what is wrong with the frame.
pub fn unpack(frame: &[u8]) -> Result<(Algorithm, String), String> {
    let (algorithm, content) = match frame.first_chunk() {
        Some([0x04, 0x22, 0x4d, 0x18]) => (Algorithm::Lz4, read_bounded(FrameDecoder::new(frame), frame.len())?),
        Some([0x28, 0xb5, 0x2f, 0xfd]) => (Algorithm::Zstd, unpack_zstd(frame)?),
        _ => return Err("it is neither LZ4 nor Zstandard".into()),
    };
    Ok((algorithm, String::from_utf8(content).map_err(|_| "it holds no UTF-8 text")?))
}

fn unpack_zstd(frame: &[u8]) -> Result<Vec<u8>, String> {
    let mut decoder =
        StreamingDecoder::new_with_max_window_size(frame, MAX_WINDOW_BYTES).map_err(|error| error.to_string())?;
    let content = read_bounded(&mut decoder, frame.len())?;
    let decoder = decoder.into_frame_decoder();
    match decoder.get_checksum_from_data() {
        Some(stated) if Some(stated) != decoder.get_calculated_checksum() => Err("its checksum does not match".into()),
        _ => Ok(content),
    }
}

fn read_bounded(decoder: impl Read, packed_bytes: usize) -> Result<Vec<u8>, String> {
    let mut content = Vec::with_capacity(packed_bytes.saturating_mul(4).min(MAX_BYTES));
    match decoder.take(MAX_BYTES as u64 + 1).read_to_end(&mut content) {
        Ok(..=MAX_BYTES) => Ok(content),
        Ok(_) => Err(format!("it unpacks to more than the limit of {} MiB", MAX_BYTES >> 20)),
        Err(error) => Err(error.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_changed_byte_gives_other_text() {
        let content = "the kettle is on the second shelf 茶壶在第二层\n".repeat(9);
        for algorithm in [Algorithm::Lz4, Algorithm::Zstd] {
            let frame = pack(algorithm, &content);
            assert_eq!(unpack(&frame), Ok((algorithm, content.clone())));
            for index in 0..frame.len() {
                let mut changed = frame.clone();
                changed[index] ^= 1;
                assert!(unpack(&changed).ok().is_none_or(|(_, read)| read == content), "{algorithm:?} byte {index}");
            }
        }
    }

    #[test]
    fn a_frame_past_the_limit_is_refused() {
        for algorithm in [Algorithm::Lz4, Algorithm::Zstd] {
            let cause = unpack(&pack(algorithm, &"a".repeat(MAX_BYTES + 1))).unwrap_err();
            assert!(cause.contains("limit of 1 MiB"), "{cause}");
        }
    }
}
