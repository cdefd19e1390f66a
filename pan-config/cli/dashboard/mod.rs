//! `pan dashboard`: a page in front of the same library calls that the other commands make.

mod api;
mod assets;
mod context;
mod controls;
mod guard;
mod level;
mod machine;
mod pin;
mod server;
mod skills;

use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::thread;

use anyhow::{Context, Result};
use api::Api;
use guard::Guard;
use pan_config::error::Hint;
use serde::Serialize;

use crate::app::App;
use crate::terminal::{self, DIM};

const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

#[derive(clap::Args)]
pub struct Dashboard {
    /// Listen on this port of 127.0.0.1 [default: a free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the URL, without opening a browser
    #[arg(long)]
    no_open: bool,
}

#[derive(Serialize)]
struct Listening<'a> {
    url: &'a str,
}

impl Dashboard {
    pub fn run(self, app: &App) -> Result<()> {
        let port = self.port.filter(|port| *port != 0).map_or_else(free_port, Ok)?;
        let guard = Guard::new(port)?;
        let url = guard.url();
        let server = server::start(guard, Api::new(app.home.clone(), app.dir.clone())?)
            .with_context(|| format!("cannot listen on port {port}"))
            .hint("choose another with --port, or leave it out")?;

        app.out.say(&url);
        app.out.styled(DIM, "Whoever has this URL can change your settings. Ctrl-C stops the dashboard.");
        app.out.json(&Listening { url: &url })?;
        if !self.no_open {
            thread::spawn(move || open_in_browser(&url));
        }
        Ok(server.join()?)
    }
}

fn free_port() -> Result<u16> {
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|probe| probe.local_addr());
    Ok(address.context("cannot listen on 127.0.0.1").hint("check that loopback is up")?.port())
}

fn open_in_browser(url: &str) {
    let mut opener = Command::new(OPENER);
    // In a group of its own, a browser that it starts outlives our Ctrl-C.
    opener.arg(url).process_group(0).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    if !opener.status().is_ok_and(|status| status.success()) {
        terminal::warn(format_args!("{OPENER} could not start a browser; open the URL yourself"));
    }
}
