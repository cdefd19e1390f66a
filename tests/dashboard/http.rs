//! An HTTP client that sends exactly the headers it is given, to a port of loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use serde_json::Value;

/// How long anything may take on a busy machine before a test gives up.
pub const PATIENCE: Duration = Duration::from_secs(60);

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    headers: Vec<(String, String)>,
    pub body: String,
}

pub fn connect(port: u16) -> TcpStream {
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream
}

/// `line` is the method and the path.
pub fn send(port: u16, line: &str, headers: &[&str], body: &str) -> Reply {
    let mut stream = connect(port);
    let headers: String = headers.iter().map(|header| format!("{header}\r\n")).collect();
    let request = format!("{line} HTTP/1.1\r\n{headers}Content-Length: {}\r\n\r\n{body}", body.len());
    stream.write_all(request.as_bytes()).unwrap();
    Reply::read(&stream)
}

impl Reply {
    pub fn read(stream: &TcpStream) -> Self {
        let mut reader = BufReader::new(stream);
        let mut head = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let status = head.next().expect("no reply").split(' ').nth(1).unwrap().parse().unwrap();
        let header = |line: String| {
            let (name, value) = line.split_once(':').unwrap();
            (name.to_lowercase(), value.trim().to_owned())
        };
        let mut reply = Self { status, headers: head.map(header).collect(), body: String::new() };
        let length = reply.header("content-length").parse().unwrap();
        reader.take(length).read_to_string(&mut reply.body).unwrap();
        reply
    }

    #[track_caller]
    pub fn header(&self, name: &str) -> &str {
        let found = self.headers.iter().find(|(key, _)| key == name);
        &found.unwrap_or_else(|| panic!("no {name} in {self:?}")).1
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    pub fn is_refused(&self, status: u16, reason: &str) {
        assert!(self.status == status && self.body.contains(reason), "{}: {}", self.status, self.body);
    }
}
