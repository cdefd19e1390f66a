//! Embeds the bundled rules, and tunes how the launcher is linked.

use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    link_launcher_at_a_fixed_address();
    embed("rules")?;
    embed("earlier-rules")
}

/// Relocating a position-independent program would be a noticeable part of a launch.
fn link_launcher_at_a_fixed_address() {
    let target = |key: &str| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        println!("cargo::rustc-link-arg-bin=pan-launch=-no-pie");
    }
}

/// Writes a table of the Markdown files in `sync-sources/<dir>`, so that adding a rule is adding a file.
fn embed(dir: &str) -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=sync-sources/{dir}");
    let mut names = Vec::new();
    for entry in fs::read_dir(format!("sync-sources/{dir}"))? {
        names.extend(entry?.file_name().to_string_lossy().strip_suffix(".md").map(str::to_owned));
    }
    names.sort_by_key(|name| format!("{name}.md"));
    let entry = |name: &String| {
        format!(
            r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/sync-sources/{dir}/{name}.md"))),"#
        )
    };
    let table = format!("&[{}]", names.iter().map(entry).collect::<String>());
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join(format!("{dir}.rs")), table)?)
}
