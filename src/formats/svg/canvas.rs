use std::fmt::{Arguments, Write};

use super::lettering;
use crate::domain::game::Line;
use crate::domain::rules::Square;

/// The side of a square, in the picture's units.
pub const CELL: i32 = 100;
pub const NAMESPACE: &str = "http://www.w3.org/2000/svg";

const FRAME: &str = "#2f3640";
const COORDINATES: &str = "#d9dee5";

/// A square picture whose origin is the top left corner of the board, inside its frame.
pub struct Canvas {
    svg: String,
    size: u8,
    flipped: bool,
}

impl Canvas {
    /// Starts with the frame and its coordinates. `position` is the title, for those who cannot see.
    pub fn new(size: u8, flipped: bool, position: &str) -> Canvas {
        let mut canvas = Canvas {
            svg: String::with_capacity(16 * 1024),
            size,
            flipped,
        };
        // The frame grows with the board, so that coordinates stay legible on a large one.
        let margin = 14 + 4 * i32::from(size);
        let whole = canvas.side() + 2 * margin;
        let pixels = (whole * 3 / 5).clamp(360, 760);
        canvas.add(format_args!(
            r#"<svg xmlns="{NAMESPACE}" viewBox="-{margin} -{margin} {whole} {whole}" width="{pixels}" height="{pixels}" role="img" stroke-linecap="round" stroke-linejoin="round">
<title>{position}</title>
<rect x="-{margin}" y="-{margin}" width="{whole}" height="{whole}" rx="{}" fill="{FRAME}"/>"#,
            margin / 4
        ));
        canvas.coordinates(margin);
        canvas
    }

    fn coordinates(&mut self, margin: i32) {
        self.add(format_args!(
            r#"<g class="coordinates" fill="none" stroke="{COORDINATES}" stroke-width="{}">"#,
            lettering::STROKE
        ));
        let (height, below) = (margin * 2 / 5, self.side() + margin / 2);
        for square in Square::all(self.size).filter(|square| square.column() == square.row()) {
            let (name, (x, y)) = (square.to_string(), self.centre(square));
            let (letter, number) = name.split_at(1);
            lettering::write(&mut self.svg, letter, (x, below), height);
            lettering::write(&mut self.svg, number, (-margin / 2, y), height);
        }
        self.add(format_args!("</g>"));
    }

    pub fn size(&self) -> u8 {
        self.size
    }

    /// The length of the board's side.
    pub fn side(&self) -> i32 {
        CELL * i32::from(self.size)
    }

    pub fn centre(&self, square: Square) -> (i32, i32) {
        let middle = |index: u8| CELL * i32::from(index) + CELL / 2;
        let (across, up) = (middle(square.column()), middle(square.row()));
        if self.flipped {
            (self.side() - across, up)
        } else {
            (across, self.side() - up)
        }
    }

    /// Each square that is not empty, with its letter.
    pub fn occupied(&self, line: &Line) -> Vec<(Square, char)> {
        let rows = line.position.board_rows();
        let letter = |square: Square| {
            let row = &rows[usize::from(self.size - 1 - square.row())];
            char::from(row.as_bytes()[usize::from(square.column())])
        };
        Square::all(self.size)
            .map(|square| (square, letter(square)))
            .filter(|&(_, letter)| letter != '.')
            .collect()
    }

    pub fn add(&mut self, element: Arguments) {
        let _ = writeln!(self.svg, "{element}");
    }

    pub fn background(&mut self, colour: &str) {
        let side = self.side();
        self.add(format_args!(
            r#"<rect width="{side}" height="{side}" fill="{colour}"/>"#
        ));
    }

    /// Colours the block of `cells` by `cells` squares around `middle`.
    pub fn shade(&mut self, class: &str, middle: Square, cells: i32, colour: &str, opacity: f32) {
        let ((x, y), side) = (self.centre(middle), cells * CELL);
        self.add(format_args!(
            r#"<rect class="{class}" x="{}" y="{}" width="{side}" height="{side}" fill="{colour}" fill-opacity="{opacity}"/>"#,
            x - side / 2,
            y - side / 2
        ));
    }

    pub fn finish(self) -> String {
        self.svg + "</svg>\n"
    }
}
