//! All that a person should know about a commit before trusting it.

mod json;

use anyhow::Result;
use indexmap::IndexMap;
pub use json::Report;
use pan_config::error::one_line;
use pan_config::home::Home;
use pan_config::listing;
use pan_config::model::{Index, Skill, Skipped, Survey, tally};
use pan_config::names::SourceUrl;
use pan_config::names::path::{leaf, parent};
use pan_config::skill::{Finding, SKILL_FILE};
use pan_config::special::{self, BrowserPlan, Runtime};
use pan_config::store::changes::Changes;
use pan_config::store::consent::CodeState;
use pan_config::store::{Cached, Contents, known, license};
use pan_config::text::{counted, first_few, shell_word};

use super::plugins;
use crate::app::App;
use crate::screens::line;
use crate::sheet::Sheet;
use crate::terminal::{BOLD, Terminal, listed, wrapped};

/// More of these are usually per-harness copies, and say nothing new.
const SHOWN_ELSEWHERE: usize = 8;

pub struct Preview<'a> {
    pub id: &'a str,
    pub survey: &'a Survey,
    /// `None` for a working directory.
    pub cached: Option<&'a Cached<'a>>,
    pub license: Option<String>,
    /// The tokens of each of the survey's documents.
    prices: Vec<usize>,
    code: CodeState,
}

impl<'a> Preview<'a> {
    pub fn of(home: &Home, cached: &'a Cached<'a>, survey: &'a Survey) -> Result<Self> {
        let prices = listing::estimate(home, &survey.skills)?;
        let code = cached.code_states(&Index::from(survey))?.of_pack();
        Ok(Self {
            id: &cached.entry.id,
            survey,
            cached: Some(cached),
            license: cached.license()?,
            prices,
            code,
        })
    }

    pub fn of_directory(home: &Home, Contents { id, tree, survey, .. }: &'a Contents) -> Result<Self> {
        let license = tree.checked(Ok(license::of(tree, &survey.root)))?;
        let code = if survey.has_code() { CodeState::Withheld } else { CodeState::None };
        Ok(Self { id, survey, cached: None, license, prices: listing::estimate(home, &survey.skills)?, code })
    }

    fn disclosure(&self) -> Option<&'static str> {
        self.cached.and(known::options(self.id).disclosure)
    }

    fn has_browser(&self) -> bool {
        self.cached.is_some_and(|cached| cached.entry.browser)
    }

    fn offered(&self) -> impl Iterator<Item = &'a Skill> {
        self.priced().map(|(skill, _)| skill)
    }

    fn priced(&self) -> impl Iterator<Item = (&'a Skill, usize)> {
        let all = self.survey.skills.iter().zip(self.prices.iter().copied());
        all.filter(|(skill, _)| self.has_browser() || !skill.needs_browser)
    }

    fn skipped(&self) -> Vec<Skipped> {
        let waiting = self.survey.skills.iter().filter(|skill| skill.needs_browser && !self.has_browser());
        let reason = format!("Needs the browser runtime: pan skills pack browser {} on", self.id);
        let waiting = waiting.map(|skill| Skipped::new(&skill.name, &reason));
        waiting.chain(self.survey.skipped.iter().map(|skipped| self.with_command(skipped))).collect()
    }

    /// For what lives in another repository, with the command that adds that.
    fn with_command(&self, skipped: &Skipped) -> Skipped {
        let Some(source) = &skipped.source else { return skipped.clone() };
        let url = self.cached.map_or_else(|| SourceUrl::from(source), |cached| cached.entry.url.join(source));
        let source = url.to_string();
        let arguments = match (self.cached, skipped.path.strip_prefix("plugin ")) {
            // The entry knows the commit and the directory.
            (Some(cached), Some(name)) => {
                format!("{} --plugin {}", shell_word(&cached.entry.url.to_string()), shell_word(name))
            }
            _ => shell_word(&source).into_owned(),
        };
        let reason = format!("{}: pan skills pack add {arguments}", skipped.reason);
        Skipped { reason, source: Some(source), ..skipped.clone() }
    }

    /// With the pack's toggle on.
    fn tokens(&self) -> usize {
        self.priced().filter(|(skill, _)| !skill.opt_in).map(|(_, tokens)| tokens).sum()
    }

    fn runtime(&self) -> Option<Box<dyn Runtime + '_>> {
        self.cached?.runtime()
    }

    fn browser_plan(&self) -> Option<BrowserPlan> {
        self.runtime().filter(|_| self.has_browser()).map(|runtime| runtime.browser_plan())
    }

    pub fn print(&self, app: &App) {
        self.print_title(&app.out);
        self.sheet(&app.home, false).print(&app.out);
    }

    pub fn print_title(&self, out: &Terminal) {
        out.styled(BOLD, format_args!("Pack {}", self.id));
    }

    /// With `asks_about_code`, a question of its own will show that.
    pub fn sheet(&self, home: &Home, asks_about_code: bool) -> Sheet {
        let mut sheet = Sheet::default();
        self.fill(home, &mut sheet, asks_about_code);
        sheet
    }

    fn fill(&self, home: &Home, out: &mut Sheet, asks_about_code: bool) {
        let survey = self.survey;
        if let Some(entry) = self.cached.map(|cached| cached.entry) {
            let commit = entry.commit.short();
            let pin = if entry.is_link() {
                ", linked".into()
            } else {
                format!(" @ {} ({commit})", entry.reference)
            };
            out.field("Source", format_args!("{}{pin}", entry.url));
        }
        out.fields("Root", Some(&survey.root).filter(|root| !root.is_empty()));
        out.field("Adapter", survey.adapter.name());
        out.fields("Layout", &survey.layout);
        out.fields("Depth", survey.is_whole().then_some("whole"));
        let picked = self.cached.map(|cached| &cached.entry.read_options.plugins);
        out.fields(
            "Plugins",
            picked.filter(|names| !names.is_empty() && !survey.is_whole()).map(|names| listed(names)),
        );
        plugins::add(out, survey);
        out.field("License", self.license.as_deref().unwrap_or("unknown"));
        self.add_skills(out);
        out.fields("Runs", self.runtime().map(|runtime| runtime.command()));
        let in_one_line = if survey.adapter.is_runtime() { 0 } else { 3 };
        if survey.executables.len() <= in_one_line {
            out.field("Executables", listed(&survey.executables));
        } else {
            let count = format!("{} the mounted skills can run:", counted(survey.executables.len(), "file"));
            out.fields("Executables", [count].into_iter().chain(executables(survey)));
        }
        out.fields("LFS pointers", &survey.lfs_pointers);
        // Overdeck lists executables here, as it starts none. A skill can, as the row above says.
        let left_out: Vec<_> =
            survey.not_applied.iter().filter(|part| !part.starts_with("executables")).collect();
        out.field("Not applied", listed(&left_out));
        plugins::add_losses(home, out, survey);
        self.add_code(out, asks_about_code);
        out.fields("Unknown keys", self.unknown_keys());
        out.fields("Take note", self.notes().into_iter().chain(lines("linked files", &survey.linked_notes)));
        out.fields(
            "Requires",
            self.runtime().and_then(|_| special::with_adapter(survey.adapter)?.facts().requires),
        );
        out.fields("Disclosure", self.disclosure().into_iter().flat_map(wrapped));
        if let Some(plan) = self.browser_plan() {
            add_browser_plan(out, &plan);
        }
    }

    fn add_skills(&self, out: &mut Sheet) {
        let survey = self.survey;
        let opt_in: Vec<_> = self.offered().filter(|skill| skill.opt_in).map(|skill| &skill.name).collect();
        match (self.offered().count(), opt_in.len()) {
            _ if survey.authored().next().is_some() => {
                out.field("In all", listed(&tally(self.offered().map(|skill| skill.kind))));
                out.fields("Opt-in", (!opt_in.is_empty()).then(|| listed(&opt_in)));
            }
            (0, _) => out.fields("Skills", self.why_empty()),
            (count, 0) => out.field("Skills", count),
            (count, optional) => {
                out.field("Skills", format_args!("{count} ({optional} opt-in: {})", listed(&opt_in)))
            }
        }
        if !survey.skills.is_empty() {
            let names = self
                .offered()
                .map(|skill| if survey.plugins.len() == 1 { skill.short_name() } else { &skill.name });
            out.fields("Such as", (!survey.adapter.is_runtime()).then(|| first_few(names)));
            out.field(
                "Tokens",
                format_args!("about {} in every conversation while the pack is on", self.tokens()),
            );
        }
        if special::with_adapter(survey.adapter).is_none() {
            // A shortened preview has no room to name a file twice before it gives the line.
            let line = |Skipped { path, reason, .. }| match reason.strip_prefix(&format!("invalid {path}: "))
            {
                Some(fault) => format!("{path} (invalid: {fault})"),
                None => format!("{path} ({reason})"),
            };
            let is_external =
                |skipped: &Skipped| skipped.source.is_some() && skipped.path.starts_with("plugin ");
            let (external, mut others): (Vec<_>, Vec<_>) = self.skipped().into_iter().partition(is_external);
            let folded = self.in_short(&external);
            others.extend(external.into_iter().filter(|_| folded.is_none()));
            out.fields("Skipped", others.into_iter().map(line));
            out.fields("Elsewhere", folded.into_iter().flatten());
        } else {
            out.fields("Not mounted", by_reason(&self.skipped()));
        }

        if survey.elsewhere.is_empty() {
            return;
        }
        let shown = if survey.skills.is_empty() { 4 * SHOWN_ELSEWHERE } else { SHOWN_ELSEWHERE };
        let mut lines: Vec<_> = survey.elsewhere.iter().take(shown).cloned().collect();
        let more = survey.elsewhere.len() - lines.len();
        lines.extend((more > 0).then(|| format!("and {more} more, which --json lists")));
        if survey.skills.is_empty() {
            lines.extend(self.way_to_skills());
        } else {
            lines.push("These are outside the pack's layout, and are not mounted as skills.".into());
        }
        out.fields("Also seen", lines);
    }

    fn why_empty(&self) -> Vec<String> {
        if let Some(error) = self.survey.manifest_error() {
            return wrapped(&format!("0: {}", one_line(&error))).iter().map(ToString::to_string).collect();
        }
        if self.survey.only_whole.is_empty() {
            return vec!["0: this commit has no skills where packs keep them".into()];
        }
        let way = match self.cached {
            Some(_) => {
                format!("To use them once the pack is added: pan skills pack update {} --whole", self.id)
            }
            None => "To use them, add the pack with --whole".into(),
        };
        vec!["0: its skills are only found in a whole pack".into(), way]
    }

    /// For a marketplace that is mostly a catalogue of other repositories.
    fn in_short(&self, external: &[Skipped]) -> Option<Vec<String>> {
        let url = self.cached.filter(|_| external.len() > SHOWN_ELSEWHERE)?.entry.url.to_string();
        let names: Vec<_> =
            external.iter().map(|skipped| skipped.path.trim_start_matches("plugin ")).collect();
        let mut lines = vec![format!("{} plugins are in other repositories:", names.len())];
        lines.extend(wrapped(&listed(&names)).into_iter().map(|line| line.to_string()));
        lines.push(format!("To add one: pan skills pack add {} --plugin NAME", shell_word(&url)));
        Some(lines)
    }

    /// For an empty pack, the command that reads the skills which were seen elsewhere.
    fn way_to_skills(&self) -> Option<String> {
        if self.survey.broken_manifest.is_some() {
            return None;
        }
        let first = self.survey.elsewhere.iter().find(|path| leaf(path) == SKILL_FILE)?;
        let dir = match parent(parent(first)) {
            "" => ".",
            dir => dir,
        };
        let path = format!("--path {}", shell_word(dir));
        Some(match self.cached.map(|cached| cached.entry) {
            None => format!("To use these, add the pack with {path}"),
            Some(entry) => {
                let all = if entry.read_options.plugins.is_empty() { "" } else { " --all-plugins" };
                format!("To use these once the pack is added: pan skills pack update {} {path}{all}", self.id)
            }
        })
    }

    /// A large plugin has the same note, such as a choice of model, on dozens of agents.
    fn notes(&self) -> Vec<String> {
        let of_plugins = self.survey.plugins.iter().map(|plugin| (&plugin.name, &plugin.notes));
        let all = of_plugins.chain(self.offered().map(|skill| (&skill.name, &skill.notes)));
        let mut owners: IndexMap<_, Vec<_>> = IndexMap::new();
        for (owner, notes) in all {
            notes.iter().for_each(|note| owners.entry(line("", note)).or_default().push(owner));
        }
        let folded = |(note, owners): (String, Vec<&String>)| match &owners[..] {
            [first, others @ ..] if self.survey.is_whole() && others.len() > 2 => {
                vec![format!("{first} and {} others{note}", others.len())]
            }
            _ => owners.iter().map(|owner| format!("{owner}{note}")).collect(),
        };
        owners.into_iter().flat_map(folded).collect()
    }

    /// Each key that is left out, with the skills that have it.
    fn unknown_keys(&self) -> Vec<String> {
        let mut owners: IndexMap<&str, Vec<&str>> = IndexMap::new();
        let of_plugins = self.survey.plugins.iter().map(|plugin| (&plugin.name, &plugin.unknown_keys));
        for (owner, keys) in of_plugins.chain(self.offered().map(|skill| (&skill.name, &skill.unknown_keys)))
        {
            keys.iter().for_each(|key| owners.entry(key).or_default().push(owner));
        }
        let line = |(key, skills): (&str, Vec<&str>)| match skills.len() {
            ..=3 => format!("{key}: left out of {}", listed(&skills)),
            count => format!(
                "{key}: left out of {count} {}",
                if self.survey.is_whole() { "files" } else { "skills" }
            ),
        };
        owners.into_iter().map(line).collect()
    }

    fn add_code(&self, out: &mut Sheet, asks_about_code: bool) {
        let of_plugins = self.survey.plugins.iter().flat_map(|plugin| lines(&plugin.name, &plugin.code));
        let code = of_plugins.chain(self.offered().flat_map(|skill| lines(&skill.name, &skill.code)));
        if self.code == CodeState::Withheld && asks_about_code {
            out.field(
                "Code",
                format_args!(
                    "{}, which trusting does not allow",
                    counted(code.count(), "thing") + " that would run"
                ),
            );
        } else if self.code == CodeState::Withheld {
            let advice = format!("To let these through: pan allow {}", self.id);
            out.fields("Withheld", code.chain([advice]));
        } else {
            out.fields("Runs code", code);
        }
    }
}

/// A line each. A whole pack has its repository's tests and tools too, and so a line for each directory.
fn executables(survey: &Survey) -> Vec<String> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for path in &survey.executables {
        groups.entry(if survey.is_whole() { parent(path) } else { path }).or_default().push(path);
    }
    let line = |paths: &Vec<&String>| {
        paths[1..].iter().fold(paths[0].clone(), |line, path| line + ", " + leaf(path))
    };
    groups.values().map(line).collect()
}

/// A skill map leaves out dozens of skills for a few reasons.
fn by_reason(skipped: &[Skipped]) -> Vec<String> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for Skipped { path, reason, .. } in skipped {
        groups.entry(reason).or_default().push(path);
    }
    let count = (skipped.len() > 1).then(|| format!("{} in all:", skipped.len()));
    count
        .into_iter()
        .chain(groups.iter().map(|(reason, names)| format!("{} ({reason})", listed(names))))
        .collect()
}

fn lines<'a>(owner: &'a str, findings: &'a [Finding]) -> impl Iterator<Item = String> + 'a {
    findings.iter().map(move |finding| line(owner, finding))
}

pub fn add_changes(out: &mut Sheet, changes: &Changes) {
    out.field("Added", listed(&changes.added));
    out.field("Removed", listed(&changes.removed));
    let linked = changes.linked_files_changed.then(|| "(files that skills link to)".to_owned());
    out.field("Changed", listed(&changes.changed.iter().chain(&linked).collect::<Vec<_>>()));
    out.field("New", listed(&changes.new_capabilities));
}

pub fn add_browser_plan(out: &mut Sheet, plan: &BrowserPlan) {
    out.field("Runs", &plan.runs);
    out.fields("Downloads", &plan.downloads);
    let paths = plan.writes.iter().map(ToString::to_string);
    out.fields("Writes", [format!("{} paths:", plan.writes.len())].into_iter().chain(paths));
    out.field("Size", "about 1 GB on disk");
}
