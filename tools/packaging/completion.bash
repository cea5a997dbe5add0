# shellcheck shell=bash disable=SC2154 # _init_completion sets cur, prev, words and cword
# Completion for redial(1). The commands and options come from its own help.

_redial_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$cur")
}

# The position of the command that `redial run` is to start, once its options have ended.
_redial_run_offset() {
    local i
    for ((i = 2; i <= cword; i++)); do
        case ${words[i]} in
        -c | --config) ((i++)) ;;
        --) ((i < cword)) && echo $((i + 1)) && return ;;
        -*) ;;
        *) echo $i && return ;;
        esac
    done
}

_redial() {
    local cur prev words cword offset
    _init_completion || return
    if ((cword == 1)); then
        _redial_offer "--help --version $("$1" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p')"
        return
    fi
    [[ ${words[1]} == run ]] && offset=$(_redial_run_offset)
    if [[ ${offset-} ]]; then
        _command_offset "$offset"
    elif [[ $prev == -c || $prev == --config ]]; then
        _filedir
    elif [[ $prev == -X || $prev == --request ]]; then
        _redial_offer 'GET HEAD POST PUT PATCH DELETE OPTIONS'
    elif [[ $cur == -* ]]; then
        _redial_offer "$("$1" "${words[1]}" --help 2>/dev/null | grep -o -e '--[a-z][a-z-]*')"
    elif [[ ${words[1]} == check || ${words[1]} == stats ]]; then
        _filedir
    elif [[ ${words[1]} == doctor || $prev == --program ]]; then
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -- "$cur")
    fi
}

complete -F _redial redial
