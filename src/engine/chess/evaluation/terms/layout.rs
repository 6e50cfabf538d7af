//! The things that the evaluation counts. Each term owns a run of the weights.

/// Where a term's weights begin.
#[derive(Clone, Copy)]
pub struct Term(pub usize);

macro_rules! terms {
    ($($(#[$doc:meta])* $name:ident: $length:expr,)*) => {
        terms!(@from 0; $($(#[$doc])* $name: $length,)*);
    };
    (@from $start:expr; $(#[$doc:meta])* $name:ident: $length:expr, $($rest:tt)*) => {
        $(#[$doc])*
        pub const $name: Term = Term($start);
        terms!(@from $name.0 + $length; $($rest)*);
    };
    (@from $start:expr;) => {
        pub const COUNT: usize = $start;
    };
}

terms! {
    /// By the number of squares that no enemy pawn guards.
    KNIGHT_MOBILITY: 9,
    BISHOP_MOBILITY: 14,
    ROOK_MOBILITY: 15,
    QUEEN_MOBILITY: 28,
    /// By piece, knight to queen, and by the files and the ranks between it and the enemy king.
    BEARING: 4 * 8 * 15,
    BISHOP_PAIR: 1,
    /// For each of the owner's pawns on the bishop's colour.
    BISHOP_OBSTACLE: 1,
    /// A knight or a bishop that a pawn guards and no pawn can chase.
    OUTPOST: 2,
    MINOR_BEHIND_PAWN: 1,
    /// Open, or with enemy pawns only.
    ROOK_FILE: 2,
    ISOLATED_PAWN: 1,
    DOUBLED_PAWN: 1,
    BACKWARD_PAWN: 1,
    /// A weak pawn with no enemy pawn ahead to hide it.
    EXPOSED_PAWN: 1,
    /// For each pawn that has another beside it, each that one guards, and each that cannot step on.
    PAWN_BOND: 3,
    /// By rank, as are the terms down to the kings' distances.
    PASSER: 8,
    BLOCKED_PASSER: 8,
    /// Its next square is empty and not attacked.
    FREE_PASSER: 8,
    /// No square ahead of it is taken or attacked.
    CLEAR_PASSER: 8,
    /// Its own side attacks its next square.
    ESCORTED_PASSER: 8,
    PASSER_OWN_KING_DISTANCE: 8,
    PASSER_ENEMY_KING_DISTANCE: 8,
    /// Only the king is left to catch it, and cannot.
    RUNAWAY_PASSER: 1,
    /// By the number of squares from which a queen would see the king.
    KING_EXPOSURE: 28,
    /// By piece, knight to queen, for each square it attacks around the enemy king.
    KING_ZONE_ATTACK: 4,
    /// By the number of pieces that attack there, up to four: without a queen, then with one.
    KING_ATTACKERS: 2 * 5,
    /// By the number of attacked squares there that only the king guards, up to four; as above.
    KING_WEAK_SQUARES: 2 * 5,
    /// By the number of squares that the king could step to, up to four; as above.
    KING_FLIGHTS: 2 * 5,
    /// By the number of squares there that are attacked twice, up to four; as above.
    KING_PRESSURE: 2 * 5,
    /// By piece, knight to queen, for a check from an unguarded square: waiting, then to move.
    SAFE_CHECK: 2 * 4,
    /// By the number of files at the king and beside it that its pawns have left: without a
    /// queen against it, then with one.
    KING_OPEN_FILES: 2 * 4,
    /// For each way that the side may still castle.
    CASTLING: 1,
    /// Waiting or to move; by the cheapest attacker; by the victim, pawn to queen; and by its guard:
    /// none, one piece against two, pieces, a pawn.
    THREAT: 2 * 6 * 5 * 4,
    /// Waiting or to move; on a line to the enemy king or queen; by the one piece in the way, the
    /// enemy's and then the side's own.
    MASKED_ATTACK: 2 * 2 * 2 * 6,
    /// For each enemy pawn, and each other enemy piece, that nothing guards.
    UNGUARDED: 2,
    /// A safe pawn step would attack a piece: waiting, then to move.
    PUSH_THREAT: 2,
    /// A safe knight's move would attack a rook or the queen; as above.
    LEAP_THREAT: 2,
    /// For each square that the side attacks and the enemy does not.
    CONTROL: 1,
    /// By piece, knight to queen, for each such square that it could move to.
    SAFE_MOVES: 4,
}
