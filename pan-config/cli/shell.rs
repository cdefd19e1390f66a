//! Lines for a shell's start-up file.

use camino::Utf8Path;
use clap::ValueEnum;
use pan_config::home::Home;
use pan_config::sys::disk;
use pan_config::text::shell_word;

const BASHRC: &str = "~/.bashrc";
/// A login shell reads the first of these that exists.
const BASH_LOGIN_FILES: [&str; 3] = ["~/.bash_profile", "~/.bash_login", "~/.profile"];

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

    pub fn name(self) -> &'static str {
        match self {
            Self::Bash => "bash",
            Self::Zsh => "zsh",
            Self::Fish => "fish",
        }
    }

    /// Where a line reaches the user's shells.
    pub fn start_up_file(self) -> String {
        match self {
            Self::Bash => match Home::from_env() {
                Ok(home) => bash_file(home.user(), cfg!(target_os = "macos")),
                Err(_) => BASHRC.into(),
            },
            Self::Zsh => file_under("ZDOTDIR", "~", ".zshrc"),
            Self::Fish => file_under("XDG_CONFIG_HOME", "~/.config", "fish/config.fish"),
        }
    }

    /// `text` as one word. Between single quotes, fish alone still reads backslashes.
    pub fn quote(self, text: &str) -> String {
        match self {
            Self::Bash | Self::Zsh => shell_word(text).into_owned(),
            Self::Fish => shell_word(&text.replace('\\', r"\\")).into_owned(),
        }
    }

    /// Puts the shims first on PATH, and tells them of a home that is not the default one.
    pub fn path_line(self, home: &Home) -> String {
        let shims = home.shims();
        let (root, dir) = (self.quote(home.root().as_str()), self.quote(shims.as_str()));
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

/// Terminals on macOS start login shells, which read `.bashrc` only if their own file says so.
fn bash_file(user: &Utf8Path, starts_login_shells: bool) -> String {
    let path_of = |file: &str| user.join(file.trim_start_matches("~/"));
    // This is only advice, and bash passes over a file that it cannot read too.
    let read = |file: &str| disk::read_lossy(&path_of(file)).ok().flatten();
    let existing = BASH_LOGIN_FILES.into_iter().find(|file| read(file).is_some());
    let login = existing.unwrap_or(BASH_LOGIN_FILES[0]);
    if starts_login_shells {
        return login.into();
    }
    let skips_bashrc = read(login).is_some_and(|text| !text.contains("bashrc"));
    match (skips_bashrc, read(BASHRC).is_some()) {
        (false, _) => BASHRC.into(),
        (true, false) => login.into(),
        (true, true) => format!("both {BASHRC} and {login}"),
    }
}

/// `file` in the directory that `variable` names, or else in `default`.
fn file_under(variable: &str, default: &str, file: &str) -> String {
    let moved = std::env::var(variable).ok().filter(|dir| !dir.is_empty());
    format!("{}/{file}", moved.as_deref().unwrap_or(default).trim_end_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_login_bash_gets_the_file_that_it_reads_and_none_that_would_hide_it() {
        let dir = tempfile::tempdir().unwrap();
        let user = Utf8Path::from_path(dir.path()).unwrap();
        std::fs::write(user.join(".bashrc"), "").unwrap();
        assert_eq!(bash_file(user, true), "~/.bash_profile");
        for file in [".profile", ".bash_login", ".bash_profile"] {
            std::fs::write(user.join(file), "").unwrap();
            assert_eq!(bash_file(user, true), format!("~/{file}"));
        }
    }
}
