//! A gRPC server for small unary calls on a Unix socket.
//!
//! The kubelet sends the socket's path as `:authority`, which the `h2` crate, and so `tonic`, rejects
//! as malformed. This much HTTP/2 serves it instead.

use std::collections::BTreeMap;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use loona_hpack::{Decoder, Encoder};

use super::lock;
use crate::model::record::Code;

const PREFACE: &[u8; 24] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

// The types of frames.
const DATA: u8 = 0;
const HEADERS: u8 = 1;
const RST_STREAM: u8 = 3;
const SETTINGS: u8 = 4;
const PING: u8 = 6;
const WINDOW_UPDATE: u8 = 8;
const CONTINUATION: u8 = 9;

// Their flags.
const ACK: u8 = 0x1;
const END_STREAM: u8 = 0x1;
const END_HEADERS: u8 = 0x4;
const PADDED: u8 = 0x8;
const PRIORITY: u8 = 0x20;

/// A flag for compression and a length come before each message.
const MESSAGE_PREFIX: usize = 5;

#[derive(Debug, Default)]
pub struct Request {
    /// Such as `/csi.v1.Node/NodeStageVolume`.
    pub method: String,
    pub timeout: Option<Duration>,
    body: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Status {
    pub code: Code,
    pub message: String,
}

pub type Handler = Arc<dyn Fn(&Request) -> Result<Vec<u8>, Status> + Send + Sync>;

impl Request {
    pub fn decode<M: prost::Message + Default>(&self) -> Result<M, Status> {
        let message = self.body.get(MESSAGE_PREFIX..).unwrap_or_default();
        M::decode(message).map_err(|error| Status::new(Code::InvalidArgument, error))
    }
}

impl Status {
    pub fn new(code: Code, message: impl ToString) -> Self {
        Self {
            code,
            message: message.to_string(),
        }
    }
}

/// Answers the calls on one connection, each in a thread of its own, until the connection ends.
pub fn serve(mut socket: UnixStream, handler: &Handler) -> io::Result<()> {
    let mut preface = [0; PREFACE.len()];
    socket.read_exact(&mut preface)?;
    if preface != *PREFACE {
        return Err(malformed("no HTTP/2 preface"));
    }
    let writer = Arc::new(Mutex::new(Writer::new(socket.try_clone()?)));
    lock(&writer).frame(SETTINGS, 0, 0, &[])?;

    let mut decoder = Decoder::new();
    let mut requests = BTreeMap::<u32, Request>::new();
    loop {
        let frame = Frame::read(&mut socket)?;
        match frame.kind {
            SETTINGS if !frame.has(ACK) => lock(&writer).frame(SETTINGS, ACK, 0, &[])?,
            PING if !frame.has(ACK) => lock(&writer).frame(PING, ACK, 0, &frame.payload)?,
            HEADERS => {
                let request = read_headers(&mut socket, &frame, &mut decoder)?;
                requests.insert(frame.stream, request);
            }
            DATA => {
                if let Some(request) = requests.get_mut(&frame.stream) {
                    request.body.extend(frame.content()?);
                }
                if !frame.payload.is_empty() {
                    let taken = (frame.payload.len() as u32).to_be_bytes();
                    lock(&writer).frame(WINDOW_UPDATE, 0, 0, &taken)?;
                }
            }
            RST_STREAM => drop(requests.remove(&frame.stream)),
            _ => {}
        }
        let is_complete = matches!(frame.kind, HEADERS | DATA) && frame.has(END_STREAM);
        if is_complete && let Some(request) = requests.remove(&frame.stream) {
            let handler = handler.clone();
            let writer = writer.clone();
            thread::spawn(move || {
                let answer = handler(&request);
                // The caller may have given up or died.
                let _ = lock(&writer).answer(frame.stream, answer);
            });
        }
    }
}

fn read_headers(
    socket: &mut UnixStream,
    first: &Frame,
    decoder: &mut Decoder,
) -> io::Result<Request> {
    let mut block = first.content()?.to_vec();
    let mut is_whole = first.has(END_HEADERS);
    while !is_whole {
        let next = Frame::read(socket)?;
        if next.kind != CONTINUATION {
            return Err(malformed("headers were interrupted"));
        }
        is_whole = next.has(END_HEADERS);
        block.extend(next.payload);
    }
    let headers = decoder.decode(&block).map_err(|_| malformed("bad HPACK"))?;
    let mut request = Request::default();
    for (name, value) in headers {
        let value = String::from_utf8_lossy(&value);
        match &name[..] {
            b":path" => request.method = value.into_owned(),
            b"grpc-timeout" => request.timeout = parse_timeout(&value),
            _ => {}
        }
    }
    Ok(request)
}

fn parse_timeout(text: &str) -> Option<Duration> {
    let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}

/// The model lists the codes in gRPC's order, without `OK`.
fn number(code: Code) -> u32 {
    code as u32 + 1
}

fn percent_encoded(message: &str) -> String {
    let encode = |byte: u8| {
        if (b' '..=b'~').contains(&byte) && byte != b'%' {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    message.bytes().map(encode).collect()
}

fn malformed(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, what)
}

struct Frame {
    kind: u8,
    flags: u8,
    stream: u32,
    payload: Vec<u8>,
}

impl Frame {
    fn read(socket: &mut UnixStream) -> io::Result<Self> {
        let mut head = [0; 9];
        socket.read_exact(&mut head)?;
        let length = u32::from_be_bytes([0, head[0], head[1], head[2]]);
        let mut payload = vec![0; length as usize];
        socket.read_exact(&mut payload)?;
        Ok(Self {
            kind: head[3],
            flags: head[4],
            stream: u32::from_be_bytes([head[5] & 0x7f, head[6], head[7], head[8]]),
            payload,
        })
    }

    fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// The payload of DATA or HEADERS, without padding and priority.
    fn content(&self) -> io::Result<&[u8]> {
        let mut start = 0;
        let mut end = self.payload.len();
        if self.has(PADDED) {
            start += 1;
            end = end.saturating_sub(self.payload.first().map_or(0, |&pad| pad.into()));
        }
        if self.kind == HEADERS && self.has(PRIORITY) {
            start += 5;
        }
        self.payload
            .get(start..end)
            .ok_or_else(|| malformed("a frame is too short"))
    }
}

struct Writer {
    socket: UnixStream,
    encoder: Encoder<'static>,
}

impl Writer {
    fn new(socket: UnixStream) -> Self {
        Self {
            socket,
            encoder: Encoder::new(),
        }
    }

    fn frame(&mut self, kind: u8, flags: u8, stream: u32, payload: &[u8]) -> io::Result<()> {
        let length = (payload.len() as u32).to_be_bytes();
        let frame = [&length[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat();
        self.socket.write_all(&frame)
    }

    fn headers(&mut self, flags: u8, stream: u32, headers: &[(&str, &str)]) -> io::Result<()> {
        let headers = headers
            .iter()
            .map(|(name, value)| (name.as_bytes(), value.as_bytes()));
        let block = self.encoder.encode(headers);
        self.frame(HEADERS, END_HEADERS | flags, stream, &block)
    }

    fn message(&mut self, flags: u8, stream: u32, message: &[u8]) -> io::Result<()> {
        let data = [&[0], &(message.len() as u32).to_be_bytes()[..], message].concat();
        self.frame(DATA, flags, stream, &data)
    }

    /// Answers are far smaller than the peer's first window, so nothing waits for flow control.
    fn answer(&mut self, stream: u32, answer: Result<Vec<u8>, Status>) -> io::Result<()> {
        self.headers(
            0,
            stream,
            &[(":status", "200"), ("content-type", "application/grpc")],
        )?;
        match answer {
            Ok(message) => {
                self.message(0, stream, &message)?;
                self.headers(END_STREAM, stream, &[("grpc-status", "0")])
            }
            Err(status) => {
                let code = number(status.code).to_string();
                let message = percent_encoded(&status.message);
                self.headers(
                    END_STREAM,
                    stream,
                    &[("grpc-status", &code), ("grpc-message", &message)],
                )
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_have_their_numbers_in_grpc() {
        let codes = [
            Code::Canceled,
            Code::DeadlineExceeded,
            Code::Aborted,
            Code::Internal,
            Code::Unauthenticated,
        ];
        assert_eq!(codes.map(number), [1, 4, 10, 13, 16]);
    }

    #[test]
    fn a_call_whose_authority_is_a_path_gets_its_answer() {
        let (mut client, server) = UnixStream::pair().unwrap();
        let handler: Handler = Arc::new(|request| {
            let seen = format!(
                "{} {:?} {}%",
                request.method,
                request.timeout,
                request.decode::<u32>()?
            );
            Err(Status::new(Code::Aborted, seen))
        });
        thread::spawn(move || serve(server, &handler));
        client.write_all(PREFACE).unwrap();
        let mut writer = Writer::new(client.try_clone().unwrap());
        let headers = [
            (":authority", "/var/lib/a.sock"),
            (":path", "/a/B"),
            ("grpc-timeout", "1500m"),
        ];
        writer.headers(0, 1, &headers).unwrap();
        writer
            .message(END_STREAM, 1, &prost::Message::encode_to_vec(&7u32))
            .unwrap();

        let mut decoder = Decoder::new();
        let trailers = loop {
            let frame = Frame::read(&mut client).unwrap();
            if frame.kind == HEADERS {
                let headers = decoder.decode(&frame.payload).unwrap();
                if frame.has(END_STREAM) {
                    break headers;
                }
            }
        };
        assert_eq!(trailers[0].1, b"10");
        assert_eq!(trailers[1].1, b"/a/B Some(1.5s) 7%25");
    }
}
