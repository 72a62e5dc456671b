//! Reads a table: sorted lines, each with a key and perhaps a value after a space.

use rustc_hash::FxHashMap;
use std::cmp::Ordering;
use std::str::FromStr;

/// Loads a small table whose keys are characters.
pub fn by_character<Value: FromStr>(table: &str) -> FxHashMap<char, Value> {
    let entry = |line: &str| line.split_once(' ').and_then(|(key, value)| key.parse().ok().zip(value.parse().ok()));
    table.lines().filter_map(entry).collect()
}

/// A key's value, by binary search in the text itself, so that a large table needs no loading.
pub fn look_up<'a>(table: &'a str, key: &str) -> Option<&'a str> {
    let bytes = table.as_bytes();
    let (mut low, mut high) = (0, bytes.len());
    while low < high {
        let before = &bytes[low..low.midpoint(high)];
        let start = low + before.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
        let end = start + bytes[start..].iter().position(|byte| *byte == b'\n')?;
        let known = bytes[start..end].iter().take_while(|byte| **byte != b' ');
        match key.as_bytes().iter().cmp(known) {
            Ordering::Less => high = start,
            Ordering::Equal => return table.get((start + key.len() + 1).min(end)..end),
            Ordering::Greater => low = end + 1,
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_found_and_nothing_else() {
        let table = "ant 1\nbee\nbeetle 3\n蚁 4\n蜂 5\n";
        let found = ["ant", "bee", "beetle", "蚁", "蜂"].map(|key| look_up(table, key));
        assert_eq!(found, ["1", "", "3", "4", "5"].map(Some));
        assert_eq!(["", "a", "beet", "wasp", "龟"].map(|key| look_up(table, key)), [None; 5]);
    }
}
