# shellcheck shell=sh
# The man pages render without a warning and hold what their sources do; completion works.
. "$SOURCE/tools/packaging/checks/support.sh"

make_target install PREFIX="$PWD/tree"
for page in tree/share/man/*/*; do
    MANWIDTH=80 silently sh -c "man --warnings -l $page >${page##*/}.txt"
    [ "$(wc -L <"${page##*/}.txt")" -le 80 ]
done
grep -q 'REDIAL RUN' redial.1.txt
sed -n 's/^ *{"\([a-z_]*\)", .*TYPE_.*/\1/p' "$SOURCE/config/keys.c" >keys
grep -q max_time keys
while read -r key; do grep -qw "$key" redial.ini.5.txt; done <keys

cat >offers <<'SCRIPT'
. /usr/share/bash-completion/bash_completion
. tree/share/bash-completion/completions/redial
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE=$* COMP_POINT=${#COMP_LINE}
_redial "$1" 2>/dev/null
printf '%s\n' "${COMPREPLY[@]}" | sort -u | xargs
SCRIPT
PATH=$PWD/tree/bin:$PATH
[ "$(bash offers redial ex)" = explain ]
[ "$(bash offers redial explain --reply)" = '--reply-body --reply-header' ]
[ "$(bash offers redial run -c fas)" = fast.ini ]
[ "$(bash offers redial run -c fast.ini -- lowdown-d)" = lowdown-diff ]

cd "$SOURCE" || exit
# shellcheck disable=SC2046
shellcheck -e SC1091,SC2016,SC2154 $(grep -rlE '^#!/bin/sh|^# shellcheck shell' tools/packaging)
