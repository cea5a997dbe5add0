# shellcheck shell=sh
# The README's two commands, on the last commit, in a root with only make and a compiler.
. "$SOURCE/tools/packaging/checks/support.sh"

fresh_root root make,gcc,libc6-dev
mkdir root/redial
git -C "$SOURCE" archive HEAD | tar -x -C root/redial
cp /etc/hosts root/etc/hosts
cat >inside <<'SCRIPT'
mount -t proc proc root/proc
mount --rbind /dev root/dev
mount -t tmpfs shm root/dev/shm
exec chroot root env -i HOME=/root PATH=/usr/sbin:/usr/bin:/sbin:/bin \
    sh -ec 'cd /redial; make demo; make test'
SCRIPT
unshare --mount sh -e inside
