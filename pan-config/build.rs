//! Embeds the bundled rules and the usual licences, and tunes how the launcher is linked.

use std::path::Path;
use std::{env, fs};

/// The licences that a pack's is compared with. The whole SPDX list would be a third of `pan`.
#[rustfmt::skip]
const LICENSES: [&str; 27] = [
    "0BSD", "AGPL-3.0", "Apache-2.0", "Artistic-2.0", "BSD-2-Clause", "BSD-3-Clause", "BSD-4-Clause", "BSL-1.0",
    "BUSL-1.1", "CC-BY-4.0", "CC-BY-NC-4.0", "CC-BY-NC-ND-4.0", "CC-BY-NC-SA-4.0", "CC-BY-SA-4.0", "CC0-1.0",
    "Elastic-2.0", "EPL-2.0", "EUPL-1.2", "GPL-2.0", "GPL-3.0", "ISC", "LGPL-2.1", "LGPL-3.0", "MIT", "MIT-0",
    "MPL-2.0", "Unlicense",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    link_launcher_at_a_fixed_address();
    embed_licenses()?;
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

fn embed_licenses() -> Result<(), Box<dyn std::error::Error>> {
    let mut table = Vec::new();
    for name in LICENSES {
        let text = spdx::license_id(name).ok_or(name)?.text();
        // The list's LGPL has the whole GPL after it, which projects keep in another file.
        let text = text.split_once("\nGNU GENERAL PUBLIC LICENSE\n").map_or(text, |(lesser, _)| lesser);
        table.push((name, text));
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("licenses.rs"), format!("&{table:?}"))?)
}
