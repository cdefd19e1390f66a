//! Git repositories to use as packs and projects.

use camino::Utf8PathBuf;

use super::{PAN, Run, World};

pub struct Repo {
    world: World,
    pub dir: Utf8PathBuf,
}

/// A `SKILL.md` whose description holds `ABOUT-<name>`, and whose body holds `BODY-<name>`.
pub fn skill(name: &str) -> String {
    format!("---\nname: {name}\ndescription: ABOUT-{name}.\n---\n\nBODY-{name}.\n")
}

impl World {
    /// A new, empty repository on the branch `main`.
    pub fn repo(&self, dir: &str) -> Repo {
        let repo = Repo { world: self.at(dir), dir: self.path(dir) };
        repo.git("init -q -b main --template=");
        repo
    }
}

impl Repo {
    /// Runs git with the words of `line`, and returns what it printed.
    pub fn git(&self, line: &str) -> String {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        self.world
            .run("git", identity.into_iter().chain(line.split_whitespace()))
            .ok()
            .stdout
            .trim()
            .to_owned()
    }

    pub fn file(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        self.world.write(self.dir.join(path).as_str(), content);
        self
    }

    pub fn script(&self, path: &str, body: &str) -> &Self {
        self.world.script(self.dir.join(path).as_str(), body);
        self
    }

    pub fn link(&self, target: &str, path: &str) -> &Self {
        self.world.link(target, self.dir.join(path).as_str());
        self
    }

    /// A plain skill at `skills/<name>`.
    pub fn skill(&self, name: &str) -> &Self {
        self.file(&format!("skills/{name}/SKILL.md"), skill(name))
    }

    pub fn commit(&self) -> &Self {
        self.git("add -Af");
        self.git("commit -q --allow-empty -m change");
        self
    }

    pub fn head(&self) -> String {
        self.git("rev-parse HEAD")
    }

    /// Trusts it. `line` is the id, and any flags.
    pub fn add(&self, line: &str) -> Run {
        let words = ["skills", "pack", "add", "--yes"].into_iter().chain(line.split_whitespace());
        self.world.run(PAN, words.chain([self.dir.as_str()]))
    }
}
