//! Rasterises the project's own SVG pictures.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Resolvers, Tree};

/// A square picture that is `size` pixels across.
pub fn png(svg: &str, size: u32) -> Vec<u8> {
    let (tree, mut pixels) = (parse(svg), blank(size, size));
    resvg::render(&tree, scale(&tree, size), &mut pixels.as_mut());
    pixels.encode_png().expect("a vector takes any write")
}

pub(super) fn parse(svg: &str) -> Tree {
    Tree::from_str(svg, &Options::default(), &Resolvers::default())
        .expect("our own SVG, which holds no text of a user's")
}

pub(super) fn scale(tree: &Tree, size: u32) -> Transform {
    let factor = size as f32 / tree.size().width();
    Transform::from_scale(factor, factor)
}

pub(super) fn blank(width: u32, height: u32) -> Pixmap {
    Pixmap::new(width, height).expect("a size within the routes' limits")
}
