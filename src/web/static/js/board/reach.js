/** @type {Record<string, (across: number, along: number) => boolean>} */
const SHAPES = {
  k: (across, along) => Math.max(across, along) === 1,
  q: (across, along) => across === along || across * along === 0,
  r: (across, along) => across * along === 0,
  b: (across, along) => across === along,
  n: (across, along) => across * along === 2,
};

/**
 * Whether a move might be possible after the opponent's, going by the piece's shape of move alone.
 * It only picks the squares to offer for a premove. The server's legal moves decide what is played.
 * @param {Record<string, string>} pieces By square.
 * @param {string} position A FEN, for its castling rights.
 * @param {string} from
 * @param {string} to
 */
export function mayReach(pieces, position, from, to) {
  const piece = pieces[from];
  const isWhite = piece < "a";
  const [king, rook, homeRank] = isWhite ? ["K", "R", 1] : ["k", "r", 8];
  if (from === to || pieces[to] === king) return false;
  const across = Math.abs(to.charCodeAt(0) - from.charCodeAt(0));
  const forward = (Number(to[1]) - Number(from[1])) * (isWhite ? 1 : -1);
  const fromHome = Math.abs(Number(from[1]) - homeRank);
  if (piece.toLowerCase() === "p")
    return forward === 1 ? across <= 1 : forward === 2 && across === 0 && fromHome === 1;
  const mayCastle =
    piece === king &&
    fromHome === 0 &&
    forward === 0 &&
    (isWhite ? /[A-Z]/ : /[a-z]/).test(position.split(" ")[2]);
  if (mayCastle && (pieces[to] === rook || (from[0] === "e" && across === 2))) return true;
  return SHAPES[piece.toLowerCase()](across, Math.abs(forward));
}
