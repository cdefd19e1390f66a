//! Our block in the `config.toml` of a private home.

use anyhow::Result;
use toml_edit::{DocumentMut, Item};

use crate::model::MARKETPLACE;
use crate::text::quoted;

const BEGIN: &str = "# overdeck:skill-packs:begin\n";
const END: &str = "# overdeck:skill-packs:end\n";

/// The marketplace's directory and its enabled packs.
pub type Block = (String, Vec<String>);

pub fn with_block(text: &str, change: impl FnOnce(Option<Block>) -> Option<Block>) -> Result<String> {
    let current = take_ours(&mut parse(text)?);
    let wanted = change(current.clone());
    if wanted == current {
        return Ok(text.to_owned());
    }
    // Codex saves its own settings at the end of the file, which may be inside our block. Taking
    // our tables out of the block alone keeps those, and the comments above it.
    let text = text.replace("\r\n", "\n");
    let mut rest = text.clone();
    if let Some((above, (block, below))) =
        text.split_once(BEGIN).and_then(|(above, rest)| Some((above, rest.split_once(END)?)))
    {
        let mut block = parse(block)?;
        take_ours(&mut block);
        rest = format!("{above}{block}{below}");
    }
    let mut document = parse(&rest)?;
    take_ours(&mut document);
    let mut edited = document.to_string();
    if let Some((source, ids)) = wanted {
        let source = quoted(&source);
        let plugins: String =
            ids.iter().map(|id| format!("\n[plugins.\"{id}@{MARKETPLACE}\"]\nenabled = true\n")).collect();
        let gap = if edited.is_empty() || edited.ends_with('\n') { "" } else { "\n" };
        edited += &format!(
            "{gap}{BEGIN}[marketplaces.{MARKETPLACE}]\nsource_type = \"local\"\nsource = {source}\n{plugins}{END}"
        );
    }
    parse(&edited).map(|_| edited)
}

fn parse(text: &str) -> Result<DocumentMut> {
    text.parse().map_err(|error: toml_edit::TomlError| {
        let line = error
            .span()
            .and_then(|span| text.get(..span.start))
            .map_or(0, |before| before.matches('\n').count());
        anyhow::anyhow!("line {}: {}", line + 1, error.message())
    })
}

fn take_ours(document: &mut DocumentMut) -> Option<Block> {
    let mut ids = Vec::new();
    if let Some(plugins) = document.get_mut("plugins").and_then(Item::as_table_like_mut) {
        let keys: Vec<_> = plugins.iter().map(|(key, _)| key.to_owned()).collect();
        for (key, id) in
            keys.iter().filter_map(|key| Some((key, key.strip_suffix(MARKETPLACE)?.strip_suffix('@')?)))
        {
            let enabled = plugins.remove(key).and_then(|plugin| plugin.get("enabled")?.as_bool());
            ids.extend((enabled == Some(true)).then(|| id.to_owned()));
        }
    }
    let marketplace =
        document.get_mut("marketplaces").and_then(|all| all.as_table_like_mut()?.remove(MARKETPLACE));
    let source = marketplace.and_then(|marketplace| Some(marketplace.get("source")?.as_str()?.to_owned()));
    (source.is_some() || !ids.is_empty()).then(|| (source.unwrap_or_default(), ids))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_codex_saved_inside_the_block_survives() {
        let mine = "model = \"m\" # mine\n# last words\n";
        let installed = with_block(mine, |_| Some(("/a \"b\"".into(), vec!["x".into()]))).unwrap();
        assert_eq!(with_block(&installed, |_| None).unwrap(), mine);
        let saved = "\n[projects.\"/p\"]\ntrust_level = \"trusted\"\n";
        let used = installed.replace(END, &format!("{saved}{END}"));
        assert_eq!(with_block(&used, |_| None).unwrap(), format!("{mine}{saved}"));
    }
}
