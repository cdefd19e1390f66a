//! `HEAD` in a repository that keeps its references in git's reftable format.
//!
//! `tables.list` names a stack of tables, oldest first, and the newest that has a reference decides
//! it. A table's records are sorted by name, so `HEAD` is among the first few of its first block.

use std::cmp::Ordering;
use std::io::Read;

use anyhow::Result;
use camino::Utf8Path;

use crate::sys::disk;

/// Room for `HEAD`, and for the few names such as `AUTO_MERGE` that sort before it.
const START_BYTES: u64 = 8 << 10;
/// Git may merge the tables that the list named before we have opened them.
const ATTEMPTS: usize = 3;

#[derive(Debug, PartialEq)]
enum Value {
    Symbolic(String),
    /// An object id, or a deletion.
    Other,
}

/// The reference that `HEAD` names, unless it is detached.
pub fn head(git_dir: &Utf8Path) -> Result<Option<String>> {
    for _ in 0..ATTEMPTS {
        match newest_head(&git_dir.join("reftable"))? {
            Some(Value::Symbolic(target)) => return Ok(Some(target)),
            Some(Value::Other) => break,
            None => {}
        }
    }
    Ok(None)
}

/// `None` if git has just replaced a table.
fn newest_head(dir: &Utf8Path) -> Result<Option<Value>> {
    for name in disk::read_lossy(&dir.join("tables.list"))?.unwrap_or_default().lines().rev() {
        let Some(table) = disk::open_immutable(&dir.join(name))? else { break };
        let mut start = Vec::with_capacity(START_BYTES as usize);
        table.take(START_BYTES).read_to_end(&mut start)?;
        if let Some(value) = head_in(&start) {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

fn head_in(table: &[u8]) -> Option<Value> {
    let (mut records, id_length) = first_records(table)?;
    let mut name = Vec::new();
    loop {
        // A name is stored as the length that it shares with the one before, and the rest.
        name.truncate(records.varint()?);
        let length_and_kind = records.varint()?;
        name.extend(records.take(length_and_kind >> 3)?);
        let _update_index = records.varint()?;
        let value = match length_and_kind & 7 {
            id_count @ 0..=2 => {
                records.take(id_count * id_length)?;
                Value::Other
            }
            3 => {
                let length = records.varint()?;
                Value::Symbolic(String::from_utf8_lossy(records.take(length)?).into_owned())
            }
            _ => return None,
        };
        match name.as_slice().cmp(b"HEAD") {
            Ordering::Less => {}
            Ordering::Equal => return Some(value),
            Ordering::Greater => return None,
        }
    }
}

/// The records of the first block, if it holds references, and the length of an object id.
fn first_records(table: &[u8]) -> Option<(Bytes<'_>, usize)> {
    let (header_length, id_length) = match table.strip_prefix(b"REFT")?.first()? {
        1 => (24, 20),
        2 if table.get(24..28)? == b"s256" => (28, 32),
        2 => (28, 20),
        _ => return None,
    };
    let [b'r', high, middle, low, ..] = *table.get(header_length..)? else { return None };
    let block_end = u32::from_be_bytes([0, high, middle, low]) as usize;
    // A block ends with a list of three-byte offsets, and their count.
    let records_end = match table.get(..block_end) {
        Some(block) => {
            let offset_count = usize::from(u16::from_be_bytes(*block.last_chunk()?));
            block_end.checked_sub(2 + 3 * offset_count)?
        }
        None => table.len(),
    };
    Some((Bytes(table.get(header_length + 4..records_end)?), id_length))
}

struct Bytes<'a>(&'a [u8]);

impl<'a> Bytes<'a> {
    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    /// Seven bits a byte, high bits first. Each further byte also adds one to what came before it.
    fn varint(&mut self) -> Option<usize> {
        let mut byte = *self.0.split_off_first()?;
        let mut value = usize::from(byte & 0x7f);
        while byte & 0x80 != 0 {
            byte = *self.0.split_off_first()?;
            value = value.checked_add(1)?.checked_mul(0x80)? | usize::from(byte & 0x7f);
        }
        Some(value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_table_gives_no_head_and_no_panic() {
        let record = b"\x00\x23HEAD\x00\x0crefs/heads/a";
        let table = [b"REFT\x01", &[0; 19][..], b"r\0\0\x35", record, b"\0\0\x1c\0\x01"].concat();
        assert_eq!(head_in(&table), Some(Value::Symbolic("refs/heads/a".into())));
        for length in 0..28 + record.len() {
            assert_eq!(head_in(&table[..length]), None);
        }
        for index in [0, 4, 24, 29, 30, 34, 35, 52] {
            let mut damaged = table.clone();
            damaged[index] = 0xff;
            assert_eq!(head_in(&damaged), None, "byte {index}");
        }
    }
}
