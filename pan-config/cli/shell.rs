//! Lines for a shell's start-up file.

use anyhow::Result;
use clap::ValueEnum;
use pan_config::harness::Harness;
use pan_config::home::Home;
use pan_config::install;
use pan_config::text::shell_word;

use crate::terminal;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
}

impl Shell {
    pub fn of_user() -> Self {
        let path = std::env::var("SHELL").unwrap_or_default();
        Self::from_str(path.rsplit('/').next().unwrap_or_default(), false).unwrap_or(Self::Bash)
    }

    pub fn start_up_file(self) -> &'static str {
        match self {
            Self::Bash => "~/.bashrc",
            Self::Zsh => "~/.zshrc",
            Self::Fish => "~/.config/fish/config.fish",
        }
    }

    /// Puts the shims first on PATH, and tells them of a home that is not the default one.
    pub fn path_line(self, home: &Home) -> String {
        let shims = home.shims();
        let (root, dir) = (shell_word(home.root().as_str()), shell_word(shims.as_str()));
        let (set_home, set_path) = match self {
            Self::Bash | Self::Zsh => {
                (format!("export OVERDECK_HOME={root}"), format!("export PATH={dir}:\"$PATH\""))
            }
            Self::Fish => {
                (format!("set -gx OVERDECK_HOME {root}"), format!("fish_add_path --path --move {dir}"))
            }
        };
        if home.root() == home.user().join(".overdeck") {
            set_path
        } else {
            format!("{set_home}; {set_path}")
        }
    }
}

pub fn print_aliases(shell: Shell) -> Result<()> {
    let launcher = install::launcher()?;
    for harness in Harness::ALL {
        let command = format!("{} {harness}", shell_word(launcher.as_str()));
        let separator = if shell == Shell::Fish { ' ' } else { '=' };
        terminal::print(&format!("alias {harness}{separator}{}\n", shell_word(&command)));
    }
    Ok(())
}
