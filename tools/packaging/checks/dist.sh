# shellcheck shell=sh
# The tarball retries here, and under glibc 2.17 with conda-forge's curl.
. "$SOURCE/tools/packaging/checks/support.sh"

make_target dist
tar -xzf "$BUILD/$tarball.tar.gz"
mv "$tarball" moved
must_retry moved/bin/redial run curl
must_load_in_musl "$PWD/moved/lib/redial/libredial.so"

[ -d "$BUILD/dist/curl" ] ||
    micromamba create -q -y -p "$BUILD/dist/curl" --override-channels -c conda-forge curl
old=$(echo "$BUILD"/dist/sysroot/*/sysroot/lib64)
loader=$(echo "$old"/ld-linux-*.so.*)
set -- "$loader" --library-path "$old:$BUILD/dist/curl/lib"
"$@" "$old/libc.so.6" | grep 'version 2\.17'
"$@" --list "$BUILD/dist/curl/bin/curl" >loaded
grep "libc.so.6 => $old" loaded
[ "$(grep -c -v -e "$BUILD" -e vdso loaded)" = 0 ]

must_retry "$@" moved/bin/redial run "$@" "$BUILD/dist/curl/bin/curl"
"$@" moved/bin/redial stats --prometheus | grep '^redial_recovered_total.* 1$'
"$@" moved/bin/redial doctor curl
