//! A remote server's URL and headers, filled in for one launch.

use std::net::{Ipv4Addr, Ipv6Addr};

use anyhow::{Result, ensure};
use camino::Utf8Path;

use super::program::{Piece, Template};
use super::servers::Remote;
use super::variables::{self, Filled, Variables};
use super::{Bridged, Plugin, credentials};
use crate::error::problem;
use crate::sys::env;

pub struct Endpoint {
    pub url: Text,
    pub headers: Vec<(String, Text)>,
}

pub struct Text {
    pub text: String,
    /// If it holds one, it may be in no argument, file or dry run.
    pub secret: Option<Secret>,
}

/// Where a secret comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Secret {
    /// The agent's shell inherits it from there in any case.
    Environment,
    /// Sensitive options alone, which the bridge can read whatever its environment.
    Store,
}

impl Endpoint {
    /// `model_keys` are the variables that only this harness, or this user's settings, make credentials.
    pub fn of(
        remote: &Remote,
        bridged: &Bridged,
        dir: &Utf8Path,
        project: Option<&str>,
        model_keys: &[String],
    ) -> Result<Self> {
        let filler = Filler {
            variables: Variables::of(bridged, dir, project)?,
            behind_options: variables::behind_options(bridged, project)?,
            model_keys,
        };

        let mut headers = Vec::new();
        for (name, value) in &remote.headers {
            headers.push((name.clone(), filler.header(name, value)?));
        }
        Ok(Self { url: filler.url(&remote.url)?, headers })
    }
}

struct Filler<'a> {
    variables: Variables,
    behind_options: Vec<String>,
    model_keys: &'a [String],
}

impl Filler<'_> {
    fn header(&self, name: &str, template: &Template) -> Result<Text> {
        let (filled, is_sensitive) = self.fill(template)?;
        let text = filled.text.trim().to_owned();
        ensure!(
            !text.contains(|c: char| c.is_control() && c != '\t'),
            problem(
                format_args!("its header {name} has a control character"),
                format_args!("check what {} stands for", template.as_str())
            )
        );

        let secret = if filled.variables.is_empty() {
            is_sensitive.then_some(Secret::Store)
        } else {
            Some(Secret::Environment)
        };
        Ok(Text { text, secret })
    }

    fn url(&self, template: &Template) -> Result<Text> {
        let (Filled { text, variables, .. }, is_sensitive) = self.fill(template)?;
        let (origin, _) = split_url(&text);
        // One malformed URL would keep Copilot CLI from starting.
        ensure!(
            is_origin(origin) && !text.contains(char::is_control),
            problem("it has no valid URL", format_args!("check what {} stands for", template.as_str()))
        );

        let has_login = origin.contains('@');
        let secret = if variables.iter().any(|name| has_login || credentials::looks_secret(name)) {
            Some(Secret::Environment)
        } else {
            is_sensitive.then_some(Secret::Store)
        };
        Ok(Text { text, secret })
    }

    /// Also returns whether it holds a sensitive option.
    fn fill(&self, template: &Template) -> Result<(Filled, bool)> {
        let is_withheld =
            |name: &str| credentials::is_withheld(name) || self.model_keys.iter().any(|key| key == name);
        let mut filled = Filled::default();
        self.variables.append(template, &is_withheld, &mut filled)?;

        let mut is_sensitive = false;
        for key in &filled.options {
            let option = self.variables.option(key)?;
            if option.text.is_empty() {
                continue;
            }
            let is_its_source = |name: &&String| env::variable(name).as_ref() == Some(&option.text);
            filled.variables.extend(self.behind_options.iter().filter(is_its_source).cloned());
            is_sensitive |= option.is_sensitive;
        }
        Ok((filled, is_sensitive))
    }
}

/// Whether `url` is of no use without a secret, as far as the plugin's declaration shows.
pub fn needs_secret(url: &Template, plugin: &Plugin) -> bool {
    let options = plugin.manifest.get("userConfig");
    url.references().into_iter().any(|piece| match piece {
        Piece::Option { key } => options
            .is_some_and(|options| options[key]["sensitive"] == true && options[key]["required"] == true),
        Piece::Variable { name, default: None } => {
            credentials::looks_secret(name) && !credentials::is_withheld(name)
        }
        Piece::Variable { .. } | Piece::Text(_) => false,
    })
}

/// Its scheme and authority, and the rest.
pub fn split_url(url: &str) -> (&str, &str) {
    let start = url.find("://").map_or(0, |at| at + "://".len());
    let length = url[start..].find(['/', '?', '#']).unwrap_or(url.len() - start);
    url.split_at(start + length)
}

fn is_origin(origin: &str) -> bool {
    let Some(("http" | "https", authority)) = origin.split_once("://") else { return false };
    if authority.contains(['$', '\\']) {
        return false;
    }

    let address = authority.rsplit_once('@').map_or(authority, |(_, address)| address);
    match address.rsplit_once(':') {
        Some((host, port)) if !address.ends_with(']') => port.parse::<u16>().is_ok() && is_host(host),
        _ => is_host(address),
    }
}

fn is_host(host: &str) -> bool {
    if let Some(address) = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return address.parse::<Ipv6Addr>().is_ok();
    }

    let last_label = host.trim_end_matches('.').rsplit('.').next().unwrap_or_default();
    if last_label.chars().all(|c| c.is_ascii_digit()) {
        return host.parse::<Ipv4Addr>().is_ok();
    }
    host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_url_that_every_harness_parses_is_valid() {
        let is_valid = |url| is_origin(split_url(url).0);
        for url in ["https://a.example/${X}", "http://u:p@my_host:80?a=b", "http://[::1]", "http://[::1]:1/"]
        {
            assert!(is_valid(url), "{url}");
        }
        for url in [
            "",
            "/mcp",
            "${URL}/mcp",
            "https://",
            "https://${H}/",
            "http://a:b",
            "http://1.2.3.999",
            "ws://a",
        ] {
            assert!(!is_valid(url), "{url}");
        }
    }
}
