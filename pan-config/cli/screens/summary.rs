//! A commit in a few lines: what it is, what it brings, what it costs, and what to look out for.

use anyhow::Result;
use indexmap::IndexSet;
use pan_config::acquire::Proposal;
use pan_config::harness::Harness;
use pan_config::home::Home;
use pan_config::listing;
use pan_config::model::{Plugin, Skill, Survey, tally};
use pan_config::names::is_commit;
use pan_config::store::known;
use pan_config::text::{counted, first_few};

use super::{names_within, notes_of, short};
use crate::sheet::Sheet;
use crate::terminal::{Cell, listed, value_width};

/// With more plugins than this, they are only named.
const FEW_PLUGINS: usize = 3;

pub fn fill(sheet: &mut Sheet, home: &Home, proposal: &Proposal<'_>) -> Result<()> {
    let Proposal { entry, survey, picked, .. } = proposal;
    // What is trusted already need not be told again.
    let has_only_grown =
        proposal.current().is_some_and(|it| it.read_options.whole && it.commit == entry.commit);
    let is_new = |plugin: &&Plugin| !has_only_grown || picked.is_empty() || picked.contains(&plugin.name);
    let plugins: Vec<_> = survey.plugins.iter().filter(is_new).collect();
    let documents = plugins.iter().flat_map(|plugin| survey.documents_of(plugin));
    let documents: Vec<_> =
        documents.filter(|skill| !skill.opt_in && !skill.needs_browser).cloned().collect();

    if let [only] = plugins[..] {
        // The heading names the pack, which may be a whole marketplace.
        let name = Some(&only.name).filter(|name| entry.id != ***name).map(String::as_str);
        let about: Vec<_> =
            name.into_iter().chain([&*only.description]).filter(|it| !it.is_empty()).collect();
        let about = Cell::plain(about.join(": ")).cut_to(value_width() - 1).into_text();
        sheet.fields("About", Some(about).filter(|about| !about.is_empty()));
    }
    let path = Some(&survey.root).filter(|root| !root.is_empty()).map(|root| format!(", in {root}"));
    let reference =
        (!is_commit(&entry.reference) && !entry.is_link()).then(|| format!(" @ {}", entry.reference));
    sheet.field(
        "Source",
        format_args!("{}{}{}", entry.url, reference.unwrap_or_default(), path.unwrap_or_default()),
    );
    if !entry.is_link() {
        sheet.field("License", proposal.cached()?.license()?.unwrap_or("unknown".into()));
    }

    sheet.fields("Brings", contents(survey, &plugins, &documents));
    let tokens: usize = listing::estimate(home, &documents)?.iter().sum();
    sheet.fields("Costs", (tokens > 0).then(|| format!("about {tokens} tokens in every conversation")));

    let losses = Harness::losses_of(survey, plugins.iter().copied());
    for harness in Harness::installed_here(home) {
        let names = losses.get(harness.name()).and_then(|losses| names_within(1, losses));
        sheet.fields(&format!("Not in {harness}"), names);
    }
    sheet.fields("Take note", notes_of(survey));
    sheet.fields("Disclosure", known::options(&entry.id).disclosure);

    let code = proposal.code()?.withheld_among(picked);
    let findings = code.iter().filter_map(|name| survey.plugin(name)).flat_map(|it| survey.code_of(it));
    let kinds: IndexSet<_> = findings.map(|(_, finding)| &finding.kind).collect();
    if !kinds.is_empty() {
        sheet.field("Code", format_args!("withheld until you allow that too: {}", first_few(kinds)));
    }
    Ok(())
}

fn contents(survey: &Survey, plugins: &[&Plugin], documents: &[Skill]) -> Vec<String> {
    let names: Vec<_> = documents.iter().map(|skill| short(survey, &skill.name)).collect();
    match plugins {
        _ if survey.is_empty() => vec!["nothing: this commit has no skills where packs keep them".into()],
        [only] => [listed(&survey.contents_of(only))].into_iter().chain(names_within(1, &names)).collect(),
        few if few.len() <= FEW_PLUGINS => few
            .iter()
            .map(|plugin| format!("{}: {}", plugin.name, listed(&survey.contents_of(plugin))))
            .collect(),
        many => {
            let kinds = listed(&tally(documents.iter().map(|skill| skill.kind)));
            let names: Vec<_> = many.iter().map(|plugin| &plugin.name).collect();
            [format!("{}, with {kinds}", counted(many.len(), "plugin"))]
                .into_iter()
                .chain(names_within(2, &names))
                .collect()
        }
    }
}
