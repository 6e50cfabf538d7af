//! What two accounts agree to play.

use super::{Header, Invalid, Moment, Start, TimeControl};
use crate::domain::rules::{Choices, Kind, Position, StartError};

#[derive(Clone, Debug)]
pub struct Terms {
    pub kind: Kind,
    /// As they were given, so chance may still have a part.
    pub options: Choices,
    pub position: Option<String>,
    pub time_control: Option<TimeControl>,
    pub rated: bool,
    pub unlisted: bool,
}

impl Terms {
    pub fn check_if_rated(&self) -> Result<(), Invalid> {
        if self.rated && self.time_control.is_none() {
            return Err(Invalid::Options("A rated game needs a clock.".into()));
        }
        self.check_start_if_rated()
    }

    pub fn check_start_if_rated(&self) -> Result<(), Invalid> {
        let usual = || self.options.start(self.kind, None, 0).ok();
        let is_shuffled = (self.start(0).ok().zip(self.start(1).ok()))
            .is_some_and(|(one, other)| one.board_rows() != other.board_rows());
        if self.rated && (is_shuffled || self.start(0).ok() != usual()) {
            let why = "A rated game starts from the usual position.";
            return Err(Invalid::Options(why.into()));
        }
        Ok(())
    }

    pub fn as_request(&self) -> Start {
        Start {
            kind: self.kind,
            options: self.options.clone(),
            position: self.position.clone(),
            moves: Vec::new(),
        }
    }

    pub fn start(&self, seed: u32) -> Result<Position, StartError> {
        self.options
            .start(self.kind, self.position.as_deref(), seed)
    }

    pub fn header(&self, seed: u32, now: Moment) -> Result<Header, StartError> {
        Ok(Header {
            time_control: self.time_control,
            unlisted: self.unlisted,
            rated: self.rated,
            drawn_start: self.as_request().drawn(),
            ..Header::new(self.start(seed)?, now)
        })
    }
}
