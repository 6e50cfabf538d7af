use std::fmt::Arguments;

use super::lettering;
use crate::domain::rules::{Position, Side, Square};

/// The side of a square, in the picture's units.
pub const CELL: i32 = 100;
pub const NAMESPACE: &str = "http://www.w3.org/2000/svg";

pub const FRAME: u32 = 0x2f3640;
const COORDINATES: &str = "#d9dee5";

/// A picture whose origin is the top left corner of the board, inside its frame.
pub struct Canvas {
    /// The opening tag.
    root: String,
    /// From back to front.
    elements: Vec<String>,
    rows: Vec<String>,
    flipped: bool,
}

impl Canvas {
    /// Starts with the frame and its coordinates. The position is the title, for those who cannot see.
    pub fn new(position: &Position, viewpoint: Side) -> Canvas {
        let mut canvas = Canvas {
            root: String::new(),
            elements: Vec::new(),
            rows: position.board_rows(),
            flipped: position.kind().facts().board_turns && viewpoint == Side::Two,
        };
        // The frame grows with the board, so that coordinates stay legible on a large one.
        let margin = 14 + 4 * i32::from(canvas.size());
        let (position, (width, height)) = (position.text(), canvas.extent());
        let (width, height) = (width + 2 * margin, height + 2 * margin);
        let across = (width * 3 / 5).clamp(360, 760);
        let down = across * height / width;
        canvas.root = format!(
            r#"<svg xmlns="{NAMESPACE}" viewBox="-{margin} -{margin} {width} {height}" width="{across}" height="{down}" role="img" stroke-linecap="round" stroke-linejoin="round">"#
        );
        canvas.add(format_args!("<title>{position}</title>"));
        canvas.add(format_args!(
            r##"<rect x="-{margin}" y="-{margin}" width="{width}" height="{height}" rx="{}" fill="#{FRAME:06x}"/>"##,
            margin / 4
        ));
        canvas.coordinates(margin);
        canvas
    }

    fn coordinates(&mut self, margin: i32) {
        let mut labels = String::new();
        let (tall, (width, height)) = (margin * 2 / 5, self.extent());
        for square in Square::all(self.size()).filter(|square| square.column() == square.row()) {
            let (name, (x, y)) = (square.to_string(), self.centre(square));
            let (letter, number) = name.split_at(1);
            if (0..width).contains(&x) {
                lettering::write(&mut labels, letter, (x, height + margin / 2), tall);
            }
            if (0..height).contains(&y) {
                lettering::write(&mut labels, number, (-margin / 2, y), tall);
            }
        }
        self.add(format_args!(
            r#"<g class="coordinates" fill="none" stroke="{COORDINATES}" stroke-width="{}">{labels}</g>"#,
            lettering::STROKE
        ));
    }

    /// The number of squares along the board's longer side.
    pub fn size(&self) -> u8 {
        let (width, height) = self.extent();
        (width.max(height) / CELL) as u8
    }

    /// The board's width and height.
    pub fn extent(&self) -> (i32, i32) {
        let columns = self.rows.first().map_or(0, String::len);
        (CELL * columns as i32, CELL * self.rows.len() as i32)
    }

    pub fn centre(&self, square: Square) -> (i32, i32) {
        let middle = |index: u8| CELL * i32::from(index) + CELL / 2;
        let (across, up) = (middle(square.column()), middle(square.row()));
        let (width, height) = self.extent();
        if self.flipped {
            (width - across, up)
        } else {
            (across, height - up)
        }
    }

    /// Each square that is not empty, with its letter.
    pub fn occupied(&self) -> Vec<(Square, char)> {
        let occupant = |square: Square| {
            let row = self.rows.iter().nth_back(square.row().into())?;
            let letter = row.chars().nth(square.column().into())?;
            (letter != '.').then_some((square, letter))
        };
        Square::all(self.size()).filter_map(occupant).collect()
    }

    pub fn add(&mut self, element: Arguments) {
        self.elements.push(element.to_string());
    }

    pub fn background(&mut self, colour: &str) {
        let (width, height) = self.extent();
        self.add(format_args!(
            r#"<rect width="{width}" height="{height}" fill="{colour}"/>"#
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

    pub fn elements(&self) -> &[String] {
        &self.elements
    }

    /// A whole SVG file of this picture's size, with only these elements in it.
    pub fn document(&self, elements: &[String]) -> String {
        format!("{}\n{}\n</svg>\n", self.root, elements.join("\n"))
    }
}
