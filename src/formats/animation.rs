//! A game as an animated GIF, with a frame for each position.
//!
//! A frame draws only the area in which the SVG's elements have changed, and stores only the pixels
//! that differ. So a move costs the same on a full board as on an empty one.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::slice;

use gif::{Encoder, Frame, Repeat};
use resvg::tiny_skia::{Color, IntRect, Pixmap};
use resvg::usvg::Tree;

use super::picture::{blank, parse, scale};
use super::svg::{self, Canvas};
use crate::domain::game::Line;
use crate::domain::rules::Side;

/// The last position stays this many times as long as the others, before the game starts again.
const LAST_FRAME_FACTOR: u16 = 4;
/// The palette's index for a pixel that stays as it was. The other 255 are colours.
const UNCHANGED: u8 = 0;
/// A thin line is drawn a little wrongly where it leaves the picture, so that happens outside the area.
const BLEED: u32 = 3;
/// Two colours no further apart than this share a place in the palette.
const ALIKE: u32 = 3 * 5 * 5;

type Colour = [u8; 3];

/// `size` is in pixels. A GIF counts time in hundredths of a second, so `frame_ms` is rounded.
pub fn gif(
    lines: impl Iterator<Item = Line>,
    viewpoint: Side,
    size: u16,
    frame_ms: u16,
) -> Vec<u8> {
    let write = || {
        let mut encoder = Encoder::new(Vec::new(), size, size, &[])?;
        encoder.set_repeat(Repeat::Infinite)?;
        let mut screen = Screen::new(size.into());
        let mut lines = lines.peekable();
        while let Some(line) = lines.next() {
            let mut frame = screen.show(&svg::draw(&line, viewpoint));
            let factor = if lines.peek().is_none() {
                LAST_FRAME_FACTOR
            } else {
                1
            };
            frame.delay = (frame_ms + 5) / 10 * factor;
            encoder.write_frame(&frame)?;
        }
        encoder.into_inner()
    };
    write().expect("every frame has a palette and lies inside the picture")
}

/// What a viewer sees after the frames so far.
struct Screen {
    size: u32,
    pixels: Vec<Option<Colour>>,
    shown: HashSet<String>,
    /// By the element's text. Each is parsed once.
    shapes: HashMap<String, Shape>,
}

struct Shape {
    tree: Tree,
    /// The pixels that it may touch. A title has none.
    area: Option<IntRect>,
}

impl Shape {
    fn new(svg: &str, size: u32) -> Shape {
        let tree = parse(svg);
        let area = tree.root().abs_stroke_bounding_box().and_then(|bounds| {
            // Smoothing an edge colours the pixel beside it.
            let area = bounds.transform(scale(&tree, size))?.outset(1.0, 1.0)?;
            area.round_out()?
                .intersect(&IntRect::from_xywh(0, 0, size, size)?)
        });
        Shape { tree, area }
    }
}

impl Screen {
    fn new(size: u32) -> Screen {
        Screen {
            size,
            pixels: vec![None; (size * size) as usize],
            shown: HashSet::new(),
            shapes: HashMap::new(),
        }
    }

    /// The frame that turns the screen into this picture.
    fn show(&mut self, canvas: &Canvas) -> Frame<'static> {
        for element in canvas.elements() {
            if !self.shapes.contains_key(element) {
                let shape = Shape::new(&canvas.document(slice::from_ref(element)), self.size);
                self.shapes.insert(element.clone(), shape);
            }
        }
        let shown = HashSet::from_iter(canvas.elements().iter().cloned());
        let changed = self.shown.symmetric_difference(&shown);
        let area = around(changed.filter_map(|element| self.shapes[element].area));
        self.shown = shown;

        let changes = self.update(area, &self.render(canvas, area));
        let (palette, buffer) = indexed(&changes);
        Frame {
            left: area.x() as u16,
            top: area.y() as u16,
            width: area.width() as u16,
            height: area.height() as u16,
            palette: Some(palette.concat()),
            transparent: Some(UNCHANGED),
            buffer: buffer.into(),
            ..Frame::default()
        }
    }

    /// The area, with `BLEED` more pixels on each side.
    fn render(&self, canvas: &Canvas, area: IntRect) -> Pixmap {
        let mut pixels = blank(area.width() + 2 * BLEED, area.height() + 2 * BLEED);
        // A GIF has no half-clear pixels for the frame's round corners, so they are filled.
        let [_, red, green, blue] = svg::FRAME.to_be_bytes();
        pixels.fill(Color::from_rgba8(red, green, blue, u8::MAX));
        let [right, down] = [area.x(), area.y()].map(|start| BLEED as f32 - start as f32);
        for element in canvas.elements() {
            let shape = &self.shapes[element];
            if shape.area.is_some_and(|it| it.intersect(&area).is_some()) {
                let place = scale(&shape.tree, self.size).post_translate(right, down);
                resvg::render(&shape.tree, place, &mut pixels.as_mut());
            }
        }
        pixels
    }

    /// Takes over the pixels of an area, and gives the colours of those that are new.
    fn update(&mut self, area: IntRect, drawn: &Pixmap) -> Vec<Option<Colour>> {
        let [left, top] = [area.x(), area.y()].map(|start| start as usize);
        let [width, height, bleed] = [area.width(), area.height(), BLEED].map(|it| it as usize);
        let old_rows = self.pixels.chunks_mut(self.size as usize).skip(top);
        let new_rows = drawn.pixels().chunks(drawn.width() as usize).skip(bleed);
        let mut changes = Vec::with_capacity(width * height);
        for (old, new) in old_rows.zip(new_rows).take(height) {
            for (old, new) in old[left..left + width].iter_mut().zip(&new[bleed..]) {
                let colour = Some([new.red(), new.green(), new.blue()]);
                changes.push(if *old == colour { None } else { colour });
                *old = colour;
            }
        }
        changes
    }
}

/// The smallest rectangle around the areas. With none it is one pixel, since a frame cannot be empty.
fn around(areas: impl Iterator<Item = IntRect>) -> IntRect {
    let edges = areas.map(|area| (area.left(), area.top(), area.right(), area.bottom()));
    let outer = edges.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1), a.2.max(b.2), a.3.max(b.3)));
    let (left, top, right, bottom) = outer.unwrap_or((0, 0, 1, 1));
    IntRect::from_ltrb(left, top, right, bottom).expect("no area is empty")
}

/// A palette, and each pixel's index in it.
///
/// Colours enter the palette commonest first, so those of the squares and pieces are exact. A general
/// quantiser would give a square a slightly different colour in each frame, which shows as patches.
fn indexed(pixels: &[Option<Colour>]) -> (Vec<Colour>, Vec<u8>) {
    let runs = || {
        pixels
            .chunk_by(|a, b| a == b)
            .map(|run| (run[0], run.len()))
    };
    let mut counts = HashMap::<Colour, usize>::new();
    for (colour, length) in runs() {
        if let Some(colour) = colour {
            *counts.entry(colour).or_default() += length;
        }
    }
    let mut colours = Vec::from_iter(counts.keys().copied());
    colours.sort_by_cached_key(|colour| (Reverse(counts[colour]), *colour));
    let (mut kept, mut indices) = (Vec::<Colour>::new(), HashMap::new());
    for colour in colours {
        let distances = kept.iter().map(|other| distance(&colour, other));
        let place = match distances.enumerate().min_by_key(|&(_, distance)| distance) {
            Some((place, distance)) if distance <= ALIKE || kept.len() == usize::from(u8::MAX) => {
                place
            }
            _ => {
                kept.push(colour);
                kept.len() - 1
            }
        };
        indices.insert(colour, UNCHANGED + 1 + place as u8);
    }

    let mut buffer = Vec::with_capacity(pixels.len());
    for (colour, length) in runs() {
        buffer.resize(
            buffer.len() + length,
            colour.map_or(UNCHANGED, |colour| indices[&colour]),
        );
    }
    ([vec![Colour::default()], kept].concat(), buffer)
}

fn distance(a: &Colour, b: &Colour) -> u32 {
    a.iter()
        .zip(b)
        .map(|(a, b)| u32::from(a.abs_diff(*b)).pow(2))
        .sum()
}
