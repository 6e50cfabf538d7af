//! Boards as PNG, and games as GIF.

use resvg::tiny_skia::Pixmap;

use crate::harness::*;

type Pixels = Vec<[u8; 3]>;

fn png(game: &Game, query: &str) -> Pixmap {
    let request = game.request("GET", "/board.png").query(query);
    Pixmap::decode_png(&request.bytes("image/png")).unwrap()
}

/// What a viewer sees at each frame, and for how many milliseconds.
fn frames(game: &Game, query: &str) -> Vec<(Pixels, u32)> {
    let file = game
        .request("GET", "/game.gif")
        .query(query)
        .bytes("image/gif");
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    options.check_frame_consistency(true);
    let mut decoder = options.read_info(&file[..]).unwrap();
    let size = usize::from(decoder.width());
    let (mut screen, mut frames) = (vec![[255, 0, 255]; size * size], Vec::new());
    while let Some(frame) = decoder.read_next_frame().unwrap() {
        assert_eq!(frame.dispose, gif::DisposalMethod::Keep);
        let [left, top, width] = [frame.left, frame.top, frame.width].map(usize::from);
        for (at, pixel) in frame
            .buffer
            .chunks(4)
            .enumerate()
            .filter(|(_, pixel)| pixel[3] > 0)
        {
            screen[(top + at / width) * size + left + at % width] = [pixel[0], pixel[1], pixel[2]];
        }
        frames.push((screen.clone(), u32::from(frame.delay) * 10));
    }
    frames
}

/// Edges may be smoothed a little differently. A wrong square or a piece left behind is far more.
#[track_caller]
fn assert_alike(frame: &Pixels, picture: &Pixmap, what: &str) {
    assert_eq!(frame.len(), picture.pixels().len());
    let opaque = frame
        .iter()
        .zip(picture.data().chunks(4))
        .filter(|(_, wanted)| wanted[3] == 255);
    let errors =
        opaque.map(|(seen, wanted)| (0..3).map(|i| seen[i].abs_diff(wanted[i])).max().unwrap());
    let errors = Vec::from_iter(errors.filter(|&error| error > 16));
    assert!(
        errors.len() < 40 && errors.iter().all(|&error| error < 80),
        "{what}: {errors:?}"
    );
}

#[test]
fn a_png_shows_any_ply_from_either_side_at_the_size_asked_for() {
    let server = Server::start();
    let game = server.chess();
    game.play("e4");
    assert_eq!(
        (png(&game, "").width(), png(&game, "").height()),
        (720, 720)
    );
    // At this size a square is 25 pixels and the frame 11.5.
    let middle = |query: &str, column: u32, row_from_top: u32| {
        let picture = png(&game, &format!("size=223&{query}"));
        let pixel = picture
            .pixel(24 + 25 * column, 28 + 25 * row_from_top)
            .unwrap();
        [pixel.red(), pixel.green(), pixel.blue()]
    };
    let (white_piece, light_square) = ([0xff, 0xfd, 0xf7], [0xee, 0xe4, 0xcf]);
    assert_eq!(middle("", 4, 4), white_piece);
    assert_eq!(middle("ply=0", 4, 4), light_square);
    assert_eq!(middle("side=black", 3, 3), white_piece);
    assert_eq!(middle("side=black", 4, 4), light_square);
    assert_eq!(middle("side=+Black", 3, 3), white_piece);
}

#[test]
fn each_frame_of_a_gif_is_the_picture_of_that_ply() {
    let server = Server::start();
    let won_board = "e5 d5 b5 e4 e2 f5 h5 e6 e8 d4 a1 a2 a5 b4 f2 h4 e1 e3";
    let games = [
        (
            json!({"kind": "chess"}),
            "side=black",
            "e4 d5 e5 f5 exf6 Nc6 fxg7 Be6 gxh8=Q Qd6 Qh5+ Bf7 Nf3 O-O-O",
        ),
        (json!({"kind": "tic_tac_toe"}), "", "a1 a2 b2 b1 c3"),
        (
            json!({"kind": "tic_tac_toe", "options": {"size": 19}}),
            "",
            "a1 s19 j10 a19",
        ),
        (json!({"kind": "ultimate"}), "", won_board),
    ];
    for (body, side, moves) in games {
        let game = server.create(body);
        game.play(moves);
        let query = format!("size=240&{side}");
        let frames = frames(&game, &query);
        assert_eq!(frames.len(), moves.split(' ').count() + 1);
        for (ply, (frame, _)) in frames.iter().enumerate() {
            let picture = png(&game, &format!("{query}&ply={ply}"));
            assert_alike(frame, &picture, &format!("ply {ply} of {moves}"));
        }
    }
}

#[test]
fn a_gif_stops_at_a_ply_and_lingers_there() {
    let server = Server::start();
    let game = server.chess();
    let times = |query| Vec::from_iter(frames(&game, query).iter().map(|(_, ms)| *ms));
    assert_eq!(times("size=32"), [3200]);
    game.play("e4 e5 Nf3");
    assert_eq!(times("size=32&ply=2&frame_ms=250"), [250, 250, 1000]);
}

#[test]
fn a_picture_past_a_limit_is_refused() {
    let server = Server::start();
    let game = server.import_one("Nf3 Nf6 Ng1 Ng8 ".repeat(151) + "*");
    for (rest, code, cause) in [
        ("/board.png?size=2049", "invalid_request", "32 to 2048"),
        ("/board.png?size=0", "invalid_request", "32 to 2048"),
        ("/board.png?side=x", "invalid_request", "white or black"),
        ("/board.png?ply=605", "not_found", "0 to 604"),
        ("/game.gif?size=1025", "invalid_request", "32 to 1024"),
        ("/game.gif?frame_ms=0", "invalid_request", "50 to 10000"),
        ("/game.gif?ply=605", "not_found", "0 to 604"),
        ("/game.gif", "too_large", "ply=600"),
    ] {
        game.get(rest).refused_for(code, cause);
    }
    assert_eq!(frames(&game, "ply=600&size=32").len(), 601);
}
