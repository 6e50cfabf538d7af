use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicU16, Ordering};
use std::sync::{Arc, Mutex, mpsc};

use serde_json::Value;

use super::{Json, PATIENCE};

/// A webhook's receiver, on loopback.
pub struct Receiver {
    pub url: String,
    status: Arc<AtomicU16>,
    deliveries: Mutex<mpsc::Receiver<Delivery>>,
}

#[derive(Debug)]
pub struct Delivery {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: String,
}

impl Delivery {
    pub fn id(&self) -> &str {
        &self.headers["webhook-id"]
    }

    pub fn event(&self) -> Value {
        self.body.parse().unwrap()
    }
}

impl Receiver {
    /// In place of a status: it reads the request, and never answers.
    pub const NOTHING: u16 = 0;

    pub fn answering(status: u16) -> Receiver {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (received, deliveries) = mpsc::channel();
        let receiver = Receiver {
            url: format!("http://{}/hook", listener.local_addr().unwrap()),
            status: Arc::new(AtomicU16::new(status)),
            deliveries: Mutex::new(deliveries),
        };
        let status = receiver.status.clone();
        std::thread::spawn(move || {
            for connection in listener.incoming().map_while(Result::ok) {
                let (status, received) = (status.clone(), received.clone());
                std::thread::spawn(move || serve(&connection, &status, &received));
            }
        });
        receiver
    }

    pub fn answer(&self, status: u16) {
        self.status.store(status, Ordering::SeqCst);
    }

    #[track_caller]
    pub fn next(&self) -> Delivery {
        let next = self.deliveries.lock().unwrap().recv_timeout(PATIENCE);
        next.expect("another delivery")
    }

    /// The types of the next deliveries, with spaces between, must be these. Gives the last.
    #[track_caller]
    pub fn gets(&self, types: &str) -> Delivery {
        let mut deliveries = Vec::from_iter(types.split(' ').map(|_| self.next()));
        let events = Vec::from_iter(deliveries.iter().map(Delivery::event));
        let got = Vec::from_iter(events.iter().map(|event| event["type"].text()));
        assert_eq!(got.join(" "), types);
        deliveries.pop().unwrap()
    }

    /// Takes those that have come so far.
    pub fn so_far(&self) -> Vec<Delivery> {
        self.deliveries.lock().unwrap().try_iter().collect()
    }
}

fn serve(
    mut connection: &TcpStream,
    status: &AtomicU16,
    received: &mpsc::Sender<Delivery>,
) -> Option<()> {
    let mut reader = BufReader::new(connection);
    loop {
        let lines = reader.by_ref().lines().map_while(Result::ok);
        let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
        let path = head.first()?.split(' ').nth(1)?.to_owned();
        let fields = head.iter().filter_map(|line| line.split_once(": "));
        let headers: HashMap<_, _> = fields
            .map(|(name, value)| (name.to_lowercase(), value.to_owned()))
            .collect();
        let length = headers.get("content-length").map(|length| length.parse());
        let mut body = vec![0; length.unwrap_or(Ok(0)).ok()?];
        reader.read_exact(&mut body).ok()?;
        let (status, body) = (status.load(Ordering::SeqCst), String::from_utf8(body).ok()?);
        let delivery = Delivery {
            path,
            headers,
            body,
        };
        received.send(delivery).ok()?;
        if status != Receiver::NOTHING {
            let answer =
                format!("HTTP/1.1 {status} X\r\nLocation: /moved\r\nContent-Length: 0\r\n\r\n");
            connection.write_all(answer.as_bytes()).ok()?;
        }
    }
}
