//! As much of an HTTP/1.1 server as Kubernetes' client needs.

use std::io::{self, BufRead, Write};

use serde_json::json;
use ureq::Body;
use ureq::http::{Method, Response};

const HEADERS_MAX: usize = 64;

pub struct Request {
    pub method: Method,
    /// The path and the query.
    pub target: String,
    pub content_type: String,
    pub body: Vec<u8>,
}

impl Request {
    /// None if the client has hung up.
    pub fn read(reader: &mut impl BufRead) -> io::Result<Option<Self>> {
        let mut head = Vec::new();
        while !head.ends_with(b"\r\n\r\n") {
            if reader.read_until(b'\n', &mut head)? == 0 {
                return Ok(None);
            }
        }
        let mut headers = [httparse::EMPTY_HEADER; HEADERS_MAX];
        let mut parsed = httparse::Request::new(&mut headers);
        parsed.parse(&head).map_err(io::Error::other)?;
        let header = |name: &str| {
            let mut headers = parsed.headers.iter();
            let found = headers.find(|header| header.name.eq_ignore_ascii_case(name));
            String::from_utf8_lossy(found.map_or(&[], |header| header.value)).into_owned()
        };
        let mut body = vec![0; header("Content-Length").parse().unwrap_or(0)];
        reader.read_exact(&mut body)?;
        let method = parsed.method.unwrap_or_default().parse();
        Ok(Some(Self {
            method: method.map_err(io::Error::other)?,
            target: parsed.path.unwrap_or_default().to_owned(),
            content_type: header("Content-Type"),
            body,
        }))
    }

    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap_or_default()
    }

    pub fn has_parameter(&self, name: &str) -> bool {
        let mut parameters = self.target.split(['?', '&']).skip(1);
        parameters.any(|parameter| parameter.split('=').next() == Some(name))
    }
}

pub fn pass_on(connection: impl Write, mut response: Response<Body>) -> io::Result<()> {
    let body = response.body_mut().read_to_vec();
    let status = response.status().as_u16();
    respond(connection, status, &body.map_err(io::Error::other)?)
}

pub fn refuse(connection: impl Write, status: u16) -> io::Result<()> {
    let body = json!({
        "apiVersion": "v1", "kind": "Status", "status": "Failure",
        "message": "injected failure", "code": status,
    });
    respond(connection, status, body.to_string().as_bytes())
}

pub fn begin_stream(mut connection: impl Write) -> io::Result<()> {
    connection.write_all(head(200, "Transfer-Encoding: chunked").as_bytes())
}

/// An empty one ends the stream.
pub fn send_chunk(mut connection: impl Write, chunk: &str) -> io::Result<()> {
    connection.write_all(format!("{:x}\r\n{chunk}\r\n", chunk.len()).as_bytes())
}

fn respond(mut connection: impl Write, status: u16, body: &[u8]) -> io::Result<()> {
    let head = head(status, &format!("Content-Length: {}", body.len()));
    connection.write_all(&[head.as_bytes(), body].concat())
}

fn head(status: u16, framing: &str) -> String {
    format!("HTTP/1.1 {status} \r\nContent-Type: application/json\r\n{framing}\r\n\r\n")
}
