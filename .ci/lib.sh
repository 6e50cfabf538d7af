# shellcheck shell=bash
# Tools and servers for scripts to source. What these functions start is stopped when the script ends.
# Sets ROOT (the checkout) and SCRATCH (a temporary folder), and takes the EXIT trap.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
SCRATCH=$(mktemp -d)
# The user "postgres" must be able to reach its folder in here.
chmod 711 "$SCRATCH"
server_pids=()

clean_up() {
    stop_servers
    [[ ! -d $SCRATCH/postgres ]] || "$ROOT/.ci/postgres" stop "$SCRATCH/postgres" immediate
    rm -rf "$SCRATCH"
}
trap clean_up EXIT
trap 'exit 130' INT TERM

fail() {
    echo "$*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_install() {
    command -v apt-get >/dev/null || fail "Please install: $*"
    echo "Installing $*"
    as_root apt-get update -qq
    # With what they recommend: Chromium's fonts and its sandbox are only that.
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq "$@" >/dev/null
}

# need COMMAND[:PACKAGE]...: installs the Debian package of each command that is missing.
need() {
    local tool missing=()
    for tool in "$@"; do
        PATH=$PATH:/usr/games:/usr/sbin command -v "${tool%:*}" >/dev/null || missing+=("${tool#*:}")
    done
    ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
}

need_postgres() {
    need python3
    if ! command -v initdb >/dev/null && ! compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null; then
        apt_install postgresql
        # The package may have started a server of its own.
        as_root service postgresql stop >/dev/null || true
    fi
}

# use_venv [REQUIREMENTS]: puts pinned Python tools on the PATH, from a folder in the user's cache.
# shellcheck disable=SC2120
use_venv() {
    local requirements=${1:-$ROOT/.ci/requirements.txt} venv
    need python3
    venv=${XDG_CACHE_HOME:-$HOME/.cache}/plyboard/venv-$({ python3 -V && cat "$requirements"; } | cksum | cut -d' ' -f1)
    if [[ ! -e $venv/complete ]]; then
        python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
        python3 -m venv --clear "$venv"
        "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements"
        touch "$venv/complete"
    fi
    PATH=$venv/bin:$PATH
}

# Unless PLYBOARD_TEST_DATA is set, sets it to ../shared/data where that exists.
find_test_data() {
    if [[ -z ${PLYBOARD_TEST_DATA:-} && -d ${ROOT%/*}/shared/data ]]; then
        export PLYBOARD_TEST_DATA=${ROOT%/*}/shared/data
    fi
}

target_folder() {
    cargo metadata --manifest-path "$ROOT/Cargo.toml" --format-version 1 --no-deps | jq -r .target_directory
}

# Unless PLYBOARD_BIN is set, sets it to the binary that `cargo test` builds.
need_binary() {
    if [[ -z ${PLYBOARD_BIN:-} ]]; then
        need jq
        cargo test --manifest-path "$ROOT/Cargo.toml" --locked --no-run --quiet --test http
        PLYBOARD_BIN=$(target_folder)/debug/plyboard
    fi
    PLYBOARD_BIN=$(realpath -e "$PLYBOARD_BIN")
    export PLYBOARD_BIN
}

# start_postgres [NAME=VALUE...]: sets POSTGRES_URL. Fsync is on unless `fsync=off` is given.
# shellcheck disable=SC2120
start_postgres() {
    need_postgres
    mkdir -p "$SCRATCH/postgres"
    # shellcheck disable=SC2034
    POSTGRES_URL=$("$ROOT/.ci/postgres" start "$SCRATCH/postgres" "$@")
}

# start_server [FLAG...]: runs PLYBOARD_BIN in an empty folder, with none of the caller's settings.
# Sets SERVER_URL and SERVER_FOLDER; the log is "$SERVER_FOLDER.log".
# shellcheck disable=SC2120
start_server() {
    need_binary
    SERVER_FOLDER=$(mktemp -d "$SCRATCH/server.XXXX")
    mkfifo "$SERVER_FOLDER.out"
    (cd "$SERVER_FOLDER" && exec env -i "$PLYBOARD_BIN" --listen 127.0.0.1:0 "$@") \
        >"$SERVER_FOLDER.out" 2>"$SERVER_FOLDER.log" &
    server_pids+=($!)
    local announcement
    read -r -t 60 announcement <"$SERVER_FOLDER.out" || fail "The server did not start: $(<"$SERVER_FOLDER.log")"
    # shellcheck disable=SC2034
    SERVER_URL=${announcement##* }
}

stop_servers() {
    local pid
    for pid in "${server_pids[@]}"; do
        kill "$pid" 2>/dev/null || true
        wait "$pid" || true
    done
    server_pids=()
}
