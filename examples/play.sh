#!/bin/sh
# Plays both seats of a short game of chess. Needs curl and jq.
# Usage: play.sh [URL]
set -eu
server=${1:-http://127.0.0.1:8080}

call() {
    curl --silent --show-error --fail-with-body "$@"
}

created=$(call "$server/v1/games" \
    -d '{"kind": "chess", "seats": {"white": {"name": "Ada"}, "black": {"name": "Grace"}}}')
game=$server/v1/games/$(printf %s "$created" | jq -r .id)
white=$(printf %s "$created" | jq -r .tokens.white)
black=$(printf %s "$created" | jq -r .tokens.black)

# The key makes curl's retries safe: the server plays a repeated request only once.
play() {
    answer=$(call --retry 3 "$game/moves" -H "Authorization: Bearer $1" \
        -H "Idempotency-Key: move-$2" -d "{\"move\": \"$3\"}")
    printf %s "$answer" | jq -r '.last_move | "\(.ply). \(.side) plays \(.notation)"'
}

play "$white" 1 e4
play "$black" 1 e5

echo "A wrong move is refused with its cause:"
curl --silent "$game/moves" -H "Authorization: Bearer $white" -d '{"move": "Ra4"}' |
    jq -r '"  \(.code): \(.detail)"'

play "$white" 2 Bc4
play "$black" 2 Nc6
play "$white" 3 Qh5
play "$black" 3 Nf6
play "$white" 4 Qxf7

call "$game/board.txt"
call "$game" | jq --exit-status --compact-output .outcome
