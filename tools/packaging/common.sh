# shellcheck shell=sh
# What the package builders share. They run at the top of the tree, with BUILD and VERSION set.

mkdir -p "$BUILD"
BUILD=$(realpath "$BUILD")
umask 022

die() {
    echo "$*" >&2
    exit 1
}

# The last commit's, so that one commit gives one package.
release_time() {
    echo "${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}"
}

# Usage: stage BUILT FOLDER PREFIX, for a fresh and stripped installation
stage() {
    rm -rf "$2"
    BUILD=$1 DESTDIR=$2 PREFIX=$3 LIBDIR=lib/redial tools/packaging/install-files install >/dev/null
    strip --strip-unneeded -R .comment "$2$3/bin/redial" "$2$3/lib/redial/libredial.so"
}

# Usage: dependency_headers FOLDER [HEADER...]
# A build for another libc must see the dependencies' headers, but not those of this machine's libc.
dependency_headers() (
    folder=$1
    shift
    mkdir -p "$folder"
    for name in curl/curl.h ini.h xxhash.h uthash.h utlist.h libelf.h gelf.h "$@"; do
        found=$(echo "#include <$name>" | cc -M -x c - | tr ' ' '\n' | grep -m 1 "/$name\$")
        ln -sfn "${found%"$name"}${name%/*}" "$folder/${name%/*}"
    done
)

# Usage: unpack_arm64 FOLDER PACKAGE..., with all that they depend on
# Uses the machine's apt sources with lists of its own, so the machine gains no architecture.
unpack_arm64() (
    root=$1 apt=$1.apt
    shift
    mkdir -p "$apt/lists/partial" "$apt/archives/partial"
    : >"$apt/status"
    cat >"$apt/options" <<OPTIONS
APT::Architecture "arm64";
#clear APT::Architectures;
APT::Architectures { "arm64"; };
APT::Sandbox::User "$(id -un)";
Dir::State::lists "$apt/lists";
Dir::State::status "$apt/status";
Dir::Cache "$apt";
Debug::NoLocking "true";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
OPTIONS
    apt-get -c "$apt/options" -qq update || echo "Going on with the package lists that arrived" >&2
    apt-get -c "$apt/options" -qq install --download-only --no-install-recommends "$@"
    rm -rf "$root.new"
    for package in "$apt"/archives/*.deb; do
        dpkg-deb -x "$package" "$root.new"
    done
    mv "$root.new" "$root"
    rm -r "$apt"
)
