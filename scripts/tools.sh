# shellcheck shell=bash
# Installs what the other scripts need: with apt, or else into a cache outside the checkout. They source it.

cache=${WGPU_REDUCE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/wgpu-reduce}

fail() {
    echo "${0##*/}: $*" >&2
    exit 1
}

have() { command -v "$1" >/dev/null; }

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

# One unreachable source fails the update, though the others may hold the packages.
update_packages() { as_root apt-get update -qq >&2 || true; }

# Installs those of the Debian packages that are missing.
need_packages() {
    local package missing=()
    have apt-get || fail "this script installs with apt; run it on Debian"
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "installing ${missing[*]}" >&2
    update_packages
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# Installs conda-forge packages into the cache's folder of the given name, unless just those are there.
need_conda() {
    local prefix=$cache/$1
    shift
    [[ $(cat "$prefix/installed" 2>/dev/null) == "$*" ]] && return
    have micromamba || fail "$* must come from conda-forge; install micromamba and try again"
    echo "installing $* into $prefix" >&2
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
    echo "$*" >"$prefix/installed"
}

# Puts a Rust that builds for wasm32 first on the path.
need_wasm_rust() {
    [[ -d $(rustc --print sysroot)/lib/rustlib/wasm32-unknown-unknown ]] && return
    need_conda rust-wasm rust=1.96.0 rust-std-wasm32-unknown-unknown=1.96.0
    PATH=$cache/rust-wasm/bin:$PATH
}

# Makes the `mpi` crate and the tests use MPICH, even where another MPI is the default.
need_mpich() {
    need_packages mpich libmpich-dev libclang-dev
    unset MPI_PKG_CONFIG CRAY_MPICH_DIR
    export MPICC=mpicc.mpich MPIEXEC=mpiexec.mpich
}

# Makes `node` find playwright-core.
need_playwright() {
    local version=1.64.1
    if ! have npm || ! node -e 'process.exit(parseInt(process.versions.node) < 20 ? 1 : 0)'; then
        need_conda node nodejs=22
        PATH=$cache/node/bin:$PATH
    fi
    export NODE_PATH=$cache/playwright-$version/node_modules
    [[ -d $NODE_PATH/playwright-core ]] ||
        npm install --silent --no-audit --no-fund --prefix "${NODE_PATH%/*}" "playwright-core@$version" >&2
}
