//! Who gets an answer: only the page at the printed URL.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Context, Result, ensure};
use oxhttp::model::Request;
use oxhttp::model::header::{HOST, ORIGIN};
use pan_config::error::problem;
use pan_config::text::{hex, sha256};

pub struct Guard {
    pub address: SocketAddr,
    /// Leads every path. A cookie would also go to all other servers on this host.
    token: String,
}

impl Guard {
    pub fn new(port: u16) -> Result<Self> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).context("cannot make a random token")?;
        Ok(Self { address: (Ipv4Addr::LOCALHOST, port).into(), token: hex(&random) })
    }

    pub fn url(&self) -> String {
        format!("http://{}/{}/", self.address, self.token)
    }

    /// The rest of the path after the token, if the request may be answered.
    pub fn admit<'r, B>(&self, request: &'r Request<B>) -> Result<&'r str> {
        let refusal = |what| problem(what, "open the whole URL that pan dashboard printed");
        let headers = request.headers();
        let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        ensure!(self.is_own(host), refusal("the request is for another host"));
        let is_same_origin = headers.get_all(ORIGIN).iter().all(|origin| *origin == format!("http://{host}"));
        ensure!(is_same_origin, refusal("the request comes from another site"));

        let (token, route) = request.uri().path().trim_start_matches('/').split_once('/').unwrap_or_default();
        // The time that comparing digests takes says nothing about the token.
        ensure!(
            sha256(token) == sha256(&self.token),
            refusal("the token is missing, or from an earlier run")
        );
        Ok(route)
    }

    /// Any other name may be a stranger's, pointed at loopback.
    fn is_own(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        matches!(name, "127.0.0.1" | "localhost") && port.parse() == Ok(self.address.port())
    }
}
