# shellcheck shell=sh
# lintian has nothing to say, and the package neither runs a script nor adds a config.
. "$SOURCE/tools/packaging/checks/support.sh"

make_target deb
package=$BUILD/redial_${VERSION}_$(dpkg --print-architecture).deb
lintian --fail-on error,warning "$package"
dpkg-deb -R "$package" unpacked
[ "$(echo unpacked/* unpacked/DEBIAN/*)" = \
    'unpacked/DEBIAN unpacked/usr unpacked/DEBIAN/control unpacked/DEBIAN/md5sums' ]
must_retry unpacked/usr/bin/redial run curl
