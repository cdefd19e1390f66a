use anyhow::{Result, bail};
use camino::Utf8Path;

pub fn run(_launch_dir: &Utf8Path, _args: &[&str]) -> Result<i32> {
    bail!("unwritten")
}
