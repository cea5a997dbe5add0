# shellcheck shell=sh
# What is built from a clone of the last commit works once the clone is gone.
. "$SOURCE/tools/packaging/checks/support.sh"

git clone -q "file://$SOURCE" clone
make -s -C clone -j"$(nproc)" install deb BUILD=build PREFIX="$PWD/tree"
dpkg-deb -x clone/build/redial_*.deb unpacked
rm -rf clone
must_retry tree/bin/redial run curl
must_retry unpacked/usr/bin/redial run curl
