# shellcheck shell=sh
# The Dockerfile, built on a root with no syslog and no inih, and run with that root read-only.
. "$SOURCE/tools/packaging/checks/support.sh"

fresh_root root curl
[ -z "$(find root -name 'libinih*' -o -name '*syslogd')" ]
make_target dist
tar -xzf "$BUILD/$tarball.tar.gz"

set -- buildah --root "$PWD/images" --runroot "$PWD/run" --storage-driver vfs
base=$("$@" from scratch)
"$@" add -q "$base" root /
"$@" commit -q --rm "$base" app
"$@" bud --pull-never --isolation chroot --build-arg IMAGE=localhost/app -t app-redial \
    -f "$tarball/share/redial/deploy/Dockerfile" "$tarball"
image=$("$@" mount "$("$@" from --pull-never localhost/app-redial)")
"$@" inspect --type image --format '{{range .OCIv1.Config.Env}}{{println .}}{{end}}' app-redial |
    grep '^LD_PRELOAD=' >preload
mkdir "$image/etc/redial"
cp fast.ini "$image/etc/redial/redial.ini"

# As an engine starts it: the image's environment, a fresh /dev/shm, and a user of no account.
cat >contained <<SCRIPT
mount --bind "$image" "$image"
mount -o remount,bind,ro "$image"
mount -t tmpfs shm "$image/dev/shm"
mount -t proc proc "$image/proc"
exec chroot --userspec=4242:4242 "$image" env -i $(cat preload) PATH=/usr/local/bin:/usr/bin "\$@"
SCRIPT
set -- unshare --mount sh -e contained
must_retry "$@" sh -c 'curl "$@" && redial stats --prometheus >&2' curl 2>counters
grep '^redial_recovered_total.* 1$' counters
must_abort "$@" curl
grep 'event=abort reason=not_idempotent' errors
[ "$(wc -l <errors)" = 1 ]
