//! What the control of each row holds and offers, so that the page works none of it out.

use indexmap::IndexMap;
use pan_config::harness::Harness;
use pan_config::listing::{Row, Rows, State};
use pan_config::manage::set::{self, Setting};
use pan_config::model::PartKind;
use pan_config::names::ToggleKey;
use pan_config::settings::Overrides;
use pan_config::state::Subject;
use serde::Serialize;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Control {
    stored: Setting,
    can_be_manual: bool,
    /// What `pan list` says beside the state.
    remark: Option<String>,
}

/// The toggles of the place on show: those for one harness, or with `None` those for all.
pub struct Controls {
    pub toggles: Overrides,
    pub harness: Option<Harness>,
}

impl Controls {
    /// By the id that the page gives each row.
    pub fn of(&self, rows: &Rows) -> IndexMap<String, Control> {
        let mut all = IndexMap::new();
        for pack in &rows.packs {
            all.insert(
                format!("pack:{}", pack.id),
                self.control(Subject::Pack, &[pack.id.to_string()], &pack.state),
            );
            for it in &pack.plugins {
                all.insert(
                    format!("plugin:{}", it.name),
                    self.control(Subject::Plugin, &[&it.name], &it.state),
                );
            }
            for it in &pack.parts {
                all.insert(
                    format!("part:{}", it.target),
                    self.control(Subject::Part, &it.spellings, &it.state),
                );
            }
            all.extend(pack.skills.iter().map(|row| self.of_skill(row)));
        }

        all.extend(rows.native.iter().map(|row| self.of_skill(row)));
        for it in &rows.installed {
            let id = format!("installed:{}:{}", it.target, it.harness);
            all.insert(id, self.control(Subject::Installed, &[&it.target], &it.state));
        }
        all
    }

    fn of_skill(&self, row: &Row) -> (String, Control) {
        let mut control = self.control(Subject::Skill, &row.spellings(), &row.state);
        control.can_be_manual &= row.kind.can_be_typed() || control.stored == Setting::Manual;

        // A command or an agent may have the name of a skill.
        let id = match row.kind {
            PartKind::Skill => format!("skill:{}", row.name),
            kind => format!("skill:{}:{}", row.name, kind.singular()),
        };
        (id, control)
    }

    fn control(&self, kind: fn(String) -> Subject, spellings: &[impl AsRef<str>], state: &State) -> Control {
        let subjects: Vec<_> = spellings.iter().map(|name| kind(name.as_ref().into())).collect();
        Control {
            stored: subjects.iter().find_map(|subject| self.stored(subject)).unwrap_or(Setting::Inherit),
            can_be_manual: subjects.iter().all(|subject| set::check_state(subject, Setting::Manual).is_ok()),
            remark: state.remark(),
        }
    }

    fn stored(&self, subject: &Subject) -> Option<Setting> {
        let Overrides { packs, skills } = &self.toggles;
        let flags = if matches!(subject, Subject::Skill(_) | Subject::Part(_)) { skills } else { packs };
        let subject = subject.in_harness(self.harness.map(Harness::name));

        let is_manual = flags.get(&ToggleKey::mark_of(subject.name())) == Some(&true);
        Some(match flags.get(subject.name())? {
            true if is_manual => Setting::Manual,
            true => Setting::On,
            false => Setting::Off,
        })
    }
}
