# shellcheck shell=sh
# The library builds for musl, with every import resolved, and loads in a musl program.
. "$SOURCE/tools/packaging/checks/support.sh"

make_target musl
must_load_in_musl "$BUILD/musl/libredial.so"
