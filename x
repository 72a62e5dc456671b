#!/usr/bin/env bash
# The one entry script. It fetches what it needs into .tools/, and changes nothing else on the machine
# except to add the WASM target to a rustup toolchain.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
tools=$root/.tools
exe=$([ "${OS:-}" != Windows_NT ] || echo .exe)
built=${CARGO_TARGET_DIR:-$root/target}/release
binary=$built/mymem$exe
wasm=wasm32-unknown-unknown

# What is installed from conda-forge when the machine has no program that will do.
conda_packages=(
  rust=1.96.0
  rust-std-wasm32-unknown-unknown=1.96.0
  nodejs=24.16.0
  postgresql=18.6
  seaweedfs=4.18
  actionlint=1.7.12
  cargo-deny=0.19.0
  shellcheck=0.11.0
)

usage() {
  cat <<'USAGE'
usage: ./x run ARGS…              build, then run mymem; start with ./x run setup
       ./x build                  leave target/release/mymem and mymem.wasm, and make plugin/ loadable
       ./x test                   run every test, with a real OpenClaw gateway
       ./x lint                   check formatting, lints, types, licences and the workflow
       ./x fuzz [SECONDS [NAME…]] fuzz the parsers, ten minutes each by default
       ./x cross [SYSTEM…]        run a build for arm and for windows in an emulator, and type-check for macos
       ./x package                leave the npm tarball, the binary, and mymem.wasm with its WIT in dist/
       ./x promise                record additions to the interfaces that later versions must keep
       ./x fit                    rebuild the lexicon's tables, and fit the classifiers to their corpora
       ./x generate               write what derives from plugin-manifest.json and config.schema.json
       ./x bench [SIZE…]          measure speed, memory and disk beside LanceDB and SQLite; see --help
       ./x bench live             measure what users wait for, with the embedder, beside ONNX Runtime; see --help
       ./x bench recall FOLDER…   measure recall quality through the hooks, beside SQLite's full-text search
       ./x bench episodes [SIZE…] measure a prompt and a turn among few and many passages of conversation
       ./x bench capture          measure which facts a chat model draws from 60 conversations; see --help
       ./x bench growth           measure how work grows with its input, and how long a prompt waits beside it
USAGE
}

say() { echo "x: $*" >&2; }
fail() { say "$*" && exit 1; }
has() { command -v "$1" >/dev/null; }

# at_least HAVE NEED compares dotted versions.
at_least() { [ "$(printf '%s\n' "$1" "$2" | sort -t. -k1,1n -k2,2n -k3,3n | head -n 1)" = "$2" ]; }

# The conda packages whose names start with $1.
pinned() { printf '%s\n' "${conda_packages[@]}" | grep "^$1"; }

# conda_install NAME [PACKAGE…] installs those packages, or the ones given, into .tools/NAME.
conda_install() {
  local manager packages=("${@:2}")
  # shellcheck disable=SC2207 # one word a package
  [ $# -gt 1 ] || packages=($(pinned "$1"))
  for manager in micromamba mamba conda; do
    has "$manager" || continue
    say "installing $1 from conda-forge"
    "$manager" create --yes --quiet --prefix "$tools/$1" --override-channels --channel conda-forge "${packages[@]}" >&2 && return
  done
  return 1
}

cargo_is_recent() {
  local needed
  needed=$(sed -n 's/^rust-version = "\(.*\)".*/\1/p' "$root/Cargo.toml")
  has cargo && at_least "$(cargo --version | cut -d' ' -f2)" "$needed"
}

has_wasm_target() { [ -d "$(rustc --print target-libdir --target "$wasm")" ]; }

need_rust() {
  [ -n "$exe" ] || has cc || fail "a C compiler is needed: install build-essential (Debian, Ubuntu) or run xcode-select --install (macOS)"
  has cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
  if cargo_is_recent && [ ! -x "$tools/rust/bin/cargo" ]; then
    has_wasm_target && return
    has rustup && rustup target add "$wasm" >&2 && has_wasm_target && return
  fi
  [ -x "$tools/rust/bin/cargo" ] || conda_install rust ||
    fail "Rust 1.95 or later with the $wasm target is needed. Install or update it from https://rustup.rs, and run this again"
  # host/component/build.rs finds that toolchain for the guest, so a recent cargo keeps building the host.
  cargo_is_recent || PATH=$tools/rust/bin:$PATH
}

node_is_recent() {
  has node && has npm && at_least "$(node --version | tr -d v)" "$(pinned node | cut -d= -f2)"
}

# Succeeds once Node and the JavaScript tests' packages are ready. CI accepts nothing less.
need_node() {
  node_is_recent || PATH=$tools/node/bin:$tools/npm/node_modules/node/bin:$PATH
  node_is_recent || conda_install node ||
    { has npm && npm install --silent --no-save --prefix "$tools/npm" "node@$(pinned node | cut -d= -f2)" >&2; } || true
  hash -r
  node_is_recent || missing "$1" "they need $(pinned node) or later, from https://nodejs.org" || return 1
  local folder=$root/tests/js
  cmp -s "$folder/package-lock.json" "$folder/node_modules/.installed" && return
  npm ci --prefix "$folder" >&2 || fail "npm could not install OpenClaw and the linters"
  cp "$folder/package-lock.json" "$folder/node_modules/.installed"
}

# missing WHAT WHY skips some tests by name. CI accepts no such thing.
missing() {
  [ -z "${CI:-}" ] || fail "$1 cannot run: $2"
  say "SKIPPED $1: $2"
  return 1
}

# The packages of pyproject.toml, one a line. Only a recent pip reads a dependency group by itself.
python_packages() {
  python3 -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["dependency-groups"]["dev"], sep="\n")' \
    <"$root/pyproject.toml"
}

install_python_packages() {
  local venv=$1 wanted
  wanted=$(python_packages) || return 1
  [ "$wanted" != "$(cat "$venv/.installed" 2>/dev/null)" ] || return 0
  # shellcheck disable=SC2086 # one word a package
  python3 -m venv "$venv" && "$venv/bin/pip" install --quiet $wanted && echo "$wanted" >"$venv/.installed"
}

need_python() {
  install_python_packages "$tools/python" >&2 || missing "$1" "they need Python 3.11 or later, with venv" || return 1
  export MYMEM_TEST_PYTHON=$tools/python/bin/python
}

need_postgres() {
  local initdb
  for initdb in "$(command -v initdb)" /usr/lib/postgresql/*/bin/initdb "$tools/postgresql/bin/initdb"; do
    # The PATH may hold a link to it, without the programs beside it.
    [ -x "$initdb" ] && initdb=$(readlink -f "$initdb") && export MYMEM_TEST_POSTGRES=${initdb%/*} && return
  done
  conda_install postgresql || missing "the PostgreSQL tests" "they need initdb on the PATH" || return 1
  export MYMEM_TEST_POSTGRES=$tools/postgresql/bin
}

need_seaweedfs() {
  local weed
  weed=$(command -v weed) || weed=$tools/seaweedfs/bin/weed
  [ -x "$weed" ] || conda_install seaweedfs || missing "the S3 test" "it needs SeaweedFS's weed on the PATH" || return 1
  export MYMEM_TEST_WEED=$weed
}

need_chromium() {
  local browser
  for browser in "${MYMEM_TEST_CHROMIUM:-}" chromium chromium-browser google-chrome \
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"; do
    has "$browser" && MYMEM_TEST_CHROMIUM=$(command -v "$browser") && export MYMEM_TEST_CHROMIUM && return
  done
  missing "the dashboard's browser tests" "they need Chromium or Chrome on the PATH, or in MYMEM_TEST_CHROMIUM"
}

need_program() {
  has "$1" || PATH=$PATH:$tools/$1/bin
  has "$1" || conda_install "$1" || missing "the checks of $1" "they need it on the PATH, or a conda package manager"
}

# Every command uses the same profile and features, so that wasmtime is compiled once.
cargo_all() { cargo "$1" --manifest-path "$root/Cargo.toml" --locked --release --workspace "${@:2}"; }

build() {
  need_rust
  [ -x "$binary" ] || say "the first build takes ten to fifteen minutes on two cores"
  # Naming the binary leaves out the guest's native build, which only the tests need.
  local options=(--bin mymem)
  if [ -x "$binary" ] && [ "${1:-}" = quietly ]; then options+=(--quiet); fi
  cargo_all build "${options[@]}"
  local copy=$root/plugin/bin/mymem$exe
  cmp -s "$binary" "$copy" && return
  # A running gateway may be executing the old copy, so it is replaced, not overwritten.
  mkdir -p "$root/plugin/bin"
  cp "$binary" "$copy.new"
  mv "$copy.new" "$copy"
}

# OpenClaw runs no install script, so the tarball holds the binary, and is for one platform.
package() {
  local dist=$root/dist name
  name=$("$binary" --version | tr ' ' -)-$(rustc --print host-tuple)
  rm -rf "$dist"
  mkdir -p "$dist/package/bin"
  cp -R "$binary" "$built/mymem.wasm" "$root"/{wit,LICENSE-*} "$dist"
  cp -R "$root"/plugin/{*.js,*.json,src,skills,vendor} "$root"/{README.md,LICENSE-*} "$dist/package"
  cp "$binary" "$dist/package/bin"
  # macOS would add a ._ file beside each.
  (cd "$dist" && COPYFILE_DISABLE=1 tar -czf "$name.tgz" package && rm -r package)
  say "wrote dist/$name.tgz"
}

case ${1:-} in
  build) build ;;
  package)
    build
    package
    ;;
  run)
    build quietly
    exec "$binary" "${@:2}"
    ;;
  test)
    build
    package
    need_python "the tests of the Python host" || true
    need_postgres || true
    need_seaweedfs || true
    need_chromium || true
    cargo_all test --no-fail-fast
    if need_node "the plugin's tests and the OpenClaw end-to-end tests"; then npm test --prefix "$root/tests/js"; fi
    ;;
  fuzz) need_rust && exec "$root/fuzz/run" "${@:2}" ;;
  cross)
    build quietly
    [ -x "$tools/cross/bin/cargo" ] || conda_install cross rust=1.96.0 rust-src=1.96.0 ||
      fail "cross-building needs micromamba, mamba or conda, for a Rust with its library's source"
    exec "$root/tests/cross/run" "$binary" "${@:2}"
    ;;
  lint)
    need_rust
    cargo fmt --manifest-path "$root/Cargo.toml" --all --check
    cargo fmt --manifest-path "$root/fuzz/Cargo.toml" --check
    cargo_all clippy --all-targets -- --deny warnings
    # The glue and the SIMD kernels exist only on WASM.
    RUSTFLAGS=-Ctarget-feature=+simd128 PATH=$tools/rust/bin:$PATH cargo clippy --manifest-path "$root/guest/Cargo.toml" \
      --locked --profile guest --target "$wasm" --target-dir "$built/../component" -- --deny warnings
    cd "$root"
    if need_program cargo-deny; then cargo-deny --locked check --hide-inclusion-graph licenses bans sources; fi
    if need_program shellcheck; then shellcheck x .ci/run fuzz/run tests/cross/{run,no-compiler}; fi
    if need_program actionlint; then actionlint .github/workflows/*.yml; fi
    if need_node "the JavaScript checks"; then
      npm run lint --prefix "$root/tests/js"
      npm run typecheck --prefix "$root/tests/js"
    fi
    if need_python "the Python checks"; then
      "$tools/python/bin/ruff" check --no-cache .
      "$tools/python/bin/mypy" --cache-dir "$tools/mypy" bench classifier examples/{agent-loop,python} lexicon
    fi
    ;;
  promise)
    build
    need_node "the recorder" && node "$root/tests/js/promises/record.js"
    ;;
  fit)
    need_rust
    need_python "the fitting scripts"
    "$tools/python/bin/python" "$root/lexicon/build_tables.py"
    cargo build --manifest-path "$root/classifier/Cargo.toml" --locked --release --example features
    "$tools/python/bin/python" "$root/classifier/fit.py" "$built/examples/features$exe"
    ;;
  generate) need_node "the generator" && node "$root/tests/js/generate.js" ;;
  bench)
    build quietly
    [ "${2:-}" != recall ] || exec python3 "$root/bench/recall.py" "${@:3}"
    [ "${2:-}" != capture ] || exec python3 "$root/bench/capture.py" --mymem "$binary" "${@:3}"
    [ "${2:-}" != growth ] || exec python3 "$root/bench/growth.py" "${@:3}"
    need_python "the benchmarks"
    [ "${2:-}" != episodes ] || exec "$tools/python/bin/python" "$root/bench/episodes.py" --mymem "$binary" "${@:3}"
    [[ " $* " != *" --real "* && ${2:-} != live ]] || cargo_all build --quiet --example measure
    [ "${2:-}" != live ] || PYTHONPATH=$root/bench exec "$tools/python/bin/python" -m live --mymem "$binary" "${@:3}"
    # The guest as native code for this very processor. Naming the target keeps the flags off the build scripts.
    host=$(rustc --print host-tuple) folder=$built/../component
    RUSTFLAGS=-Ctarget-cpu=native PATH=$tools/rust/bin:$PATH cargo build --manifest-path "$root/guest/Cargo.toml" \
      --locked --quiet --profile guest --example native --target "$host" --target-dir "$folder"
    PYTHONPATH=$root/bench exec "$tools/python/bin/python" -m speed \
      --mymem "$binary" --native "$folder/$host/guest/examples/native" "${@:2}"
    ;;
  help | --help | -h) usage ;;
  *) usage >&2 && exit 2 ;;
esac
