# shellcheck shell=sh
# What the checks share. Each runs under `sh -eu` in an empty folder, with SOURCE and BUILD set.

unset LD_PRELOAD MAKEFLAGS MAKELEVEL REDIAL_MODE http_proxy all_proxy ALL_PROXY
printf '[default]\nbase_delay = 10ms\n' >fast.ini
export REDIAL_CONFIG="$PWD/fast.ini" REDIAL_LOG=stderr REDIAL_STATE="$PWD/state"
# shellcheck disable=SC2034 # for the checks
tarball=redial-$VERSION-linux-$(uname -m)

started=
# shellcheck disable=SC2064,SC2086
trap '[ -z "$started" ] || kill $started 2>/dev/null || true' EXIT

make_target() {
    make -s -C "$SOURCE" -j"$(nproc)" BUILD="$BUILD" "$@"
}

eventually() {
    for _ in $(seq 100); do
        "$@" && return
        sleep 0.1
    done
    return 1
}

silently() {
    "$@" >said 2>&1 && [ ! -s said ] && return
    cat said
    return 1
}

# Usage: serve STEP..., which sets $url
serve() {
    rm -f served
    "$BUILD/tests/fault-server" "$@" >served &
    started="$started $!"
    eventually test -s served
    url=$(head -n 1 served)
}

# Usage: must_retry COMMAND..., which ends in a curl that is to get its URL from here
must_retry() {
    serve 503,body=busy 200,body=ok
    [ "$("$@" -q -s "$url")" = ok ]
}

# Usage: must_abort COMMAND..., likewise, and leaves standard error in the file `errors`
must_abort() {
    serve 503,body=busy
    [ "$("$@" -q -s -d x "$url" 2>errors)" = busy ]
}

must_load_in_musl() {
    musl-gcc "$SOURCE/tools/packaging/checks/loaded.c" -o loaded-in-musl
    if ./loaded-in-musl "$1"; then return 1; fi
    silently env LD_PRELOAD="$1" ./loaded-in-musl "$1"
}

# Usage: fresh_root FOLDER PACKAGE,..., of this machine's release and from its apt source
fresh_root() {
    [ "$(id -u)" = 0 ] || exit 77
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016 # apt's own syntax
    mirror=$(apt-get indextargets --format '$(REPO_URI)' "Release: $release" 'Component: main' |
        head -n 1)
    mkdir -p "$BUILD/debootstrap"
    unshare --mount debootstrap --variant=minbase --include="$2" --cache-dir="$BUILD/debootstrap" \
        "$release" "$1" "${mirror:?run apt-get update first}"
}
