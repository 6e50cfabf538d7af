//! The chess pieces, each drawn in a box of 100 by 100.

use super::canvas::NAMESPACE;

struct Drawing {
    /// Filled and outlined, from back to front.
    parts: &'static [&'static str],
    /// Lines on top of the parts.
    engraving: &'static str,
}

const BASE: &str = "M24 88V85Q24 78 32 78H68Q76 78 76 85V88Z";

const PAWN: Drawing = Drawing {
    parts: &[
        "M43 48C43 62 40 71 34 79H66C60 71 57 62 57 48Z",
        "M38 31A12 12 0 0 0 62 31A12 12 0 0 0 38 31Z",
        "M39 42H61A3.5 3.5 0 0 1 61 49H39A3.5 3.5 0 0 1 39 42Z",
        "M28 88V85Q28 78 36 78H64Q72 78 72 85V88Z",
    ],
    engraving: "",
};

const ROOK: Drawing = Drawing {
    parts: &[
        "M36 38L34 70L29 79H71L66 70L64 38Z",
        "M28 17H38V25H45V17H55V25H62V17H72V33L65 40H35L28 33Z",
        BASE,
    ],
    engraving: "M34 33H66M39 70H61",
};

const KNIGHT: Drawing = Drawing {
    parts: &[
        "M31 79C31 66 44 61 47 47C43 51 38 52 34 53C31 56 29 60 25 60C20 60 15 56 16 51\
         C19 44 25 37 28 30C30 25 34 22 38 21L39 10L47 18L52 11L55 20C73 26 78 51 72 79Z",
        BASE,
    ],
    engraving: "M34 34L37 31.5M22 51V51.5M56 28C66 36 68 54 65 71",
};

const BISHOP: Drawing = Drawing {
    parts: &[
        "M42 64C42 71 39 75 34 79H66C61 75 58 71 58 64Z",
        "M50 20C40 28 32 37 32 47C32 53 35 57 39 60H61C65 57 68 53 68 47C68 37 60 28 50 20Z",
        "M45 15A5 5 0 0 0 55 15A5 5 0 0 0 45 15Z",
        "M37 59H63A3.5 3.5 0 0 1 63 66H37A3.5 3.5 0 0 1 37 59Z",
        BASE,
    ],
    engraving: "M57 34L48 46",
};

const QUEEN: Drawing = Drawing {
    parts: &[
        "M31 70L16 32L33 49L32 21L44 45L50 16L56 45L68 21L67 49L84 32L69 70Z",
        "M11 29A4.5 4.5 0 0 0 20 29A4.5 4.5 0 0 0 11 29Z\
         M27.5 19A4.5 4.5 0 0 0 36.5 19A4.5 4.5 0 0 0 27.5 19Z\
         M45.5 14A4.5 4.5 0 0 0 54.5 14A4.5 4.5 0 0 0 45.5 14Z\
         M63.5 19A4.5 4.5 0 0 0 72.5 19A4.5 4.5 0 0 0 63.5 19Z\
         M80 29A4.5 4.5 0 0 0 89 29A4.5 4.5 0 0 0 80 29Z",
        BAND,
        BASE,
    ],
    engraving: "M34 62Q50 57 66 62",
};

const KING: Drawing = Drawing {
    parts: &[
        "M46.5 7H53.5V13H60V20H53.5V32H46.5V20H40V13H46.5Z",
        "M31 70C28 61 18 55 18 45C18 33 34 29 44 38H56C66 29 82 33 82 45C82 55 72 61 69 70Z",
        "M50 28C43 28 40 33 40 38C40 46 46 51 50 58C54 51 60 46 60 38C60 33 57 28 50 28Z",
        BAND,
        BASE,
    ],
    engraving: "M33 58C29 53 25 50 25 45C25 41 29 39 33 40M67 58C71 53 75 50 75 45C75 41 71 39 67 40",
};

const BAND: &str = "M30 70Q50 65 70 70L68 79H32Z";

/// The piece with this FEN letter as a picture of its own.
pub fn piece(letter: char) -> Option<String> {
    let shapes = shapes(letter)?;
    Some(format!(
        "<svg xmlns=\"{NAMESPACE}\" viewBox=\"0 0 100 100\" stroke-linecap=\"round\" stroke-linejoin=\"round\">{shapes}</svg>\n"
    ))
}

pub fn shapes(letter: char) -> Option<String> {
    let drawing = match letter.to_ascii_lowercase() {
        'p' => PAWN,
        'n' => KNIGHT,
        'b' => BISHOP,
        'r' => ROOK,
        'q' => QUEEN,
        'k' => KING,
        _ => return None,
    };
    let (body, outline, engraved) = if letter.is_ascii_uppercase() {
        ("#fffdf7", "#23272e", "#23272e")
    } else {
        ("#3d434d", "#14171b", "#d5d9df")
    };
    let mut svg = format!(r#"<g fill="{body}" stroke="{outline}" stroke-width="3">"#);
    for part in drawing.parts {
        svg.extend([r#"<path d=""#, part, r#""/>"#]);
    }
    if !drawing.engraving.is_empty() {
        let lines = drawing.engraving;
        svg += &format!(r#"<path fill="none" stroke="{engraved}" d="{lines}"/>"#);
    }
    Some(svg + "</g>")
}
