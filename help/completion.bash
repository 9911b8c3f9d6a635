# Bash completion for ncclmem and its benchmarks. Commands, flags and choices come from --help.

# These add to the caller's `offers`, which must start with its `word`.
_ncclmem_words() { # WORD...
    local candidate
    for candidate; do
        [[ $candidate != "$word"* ]] || offers+=("$candidate")
    done
}

_ncclmem_paths() { # COMPGEN_FLAG
    compopt -o filenames 2>/dev/null || true
    mapfile -t -O "${#offers[@]}" offers < <(compgen "$1" -- "$word")
}

# Of the files beside the program, which is in the caller's `folder`.
_ncclmem_shipped() { # PATTERN
    local file
    for file in "$folder"/$1; do
        [ ! -f "$file" ] || _ncclmem_words "$(basename "$file" .yaml)"
    done
}

_ncclmem_releases() { # FOLDER_IN_CACHE
    local wheel cache=${NCCLMEM_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/ncclmem}
    for wheel in "$cache/$1"/cu*/*/nvidia; do
        [ ! -d "$wheel" ] || _ncclmem_words "$(basename "${wheel%/*}")"
    done
    _ncclmem_words system
}

# Of a text such as "What NCCL sees: auto (default), native or socket".
_ncclmem_choices() { # TEXT
    local list choices
    list=$(sed -E 's/ \([^)]*\)//g; s/.*: //; s/ or /, /' <<<"$1")
    [[ $list =~ ^[a-z0-9_-]+(, [a-z0-9_-]+)+$ ]] || return 0
    IFS=', ' read -ra choices <<<"$list"
    _ncclmem_words "${choices[@]}"
}

_ncclmem_value() { # FLAG KIND TEXT
    local earlier=
    if [[ $2 == LIST && $word == *,* ]]; then
        earlier=${word%,*}, word=${word##*,}
    fi
    case $1=$2 in
    --nccl=*) _ncclmem_releases . && _ncclmem_paths -f ;;
    --nvshmem=*) _ncclmem_releases nvshmem && _ncclmem_paths -f ;;
    --matrix=*) _ncclmem_shipped 'matrices/*.yaml' && _ncclmem_paths -f ;;
    --machine=*) _ncclmem_shipped 'machines/*.yaml' && _ncclmem_paths -f ;;
    *FILE*) _ncclmem_paths -f ;;
    *DIR*) _ncclmem_paths -d ;;
    *COMMAND*) _ncclmem_paths -c ;;
    *) _ncclmem_choices "$3" ;;
    esac
    offers=("${offers[@]/#/"$earlier"}")
}

_ncclmem_operand() { # HELP
    local usage commands
    usage=$(sed -n 2p <<<"$1")
    if [[ $usage == *COMMAND* ]]; then
        mapfile -t commands < <(sed -nE '/^Commands/,/^$/s/^  ([a-z-]+) .*/\1/p' <<<"$1")
        _ncclmem_words "${commands[@]}"
    fi
    [[ $usage != *WHAT* ]] || _ncclmem_shipped 'bench_*'
    [[ ! $usage =~ WHAT|MATRIX ]] || _ncclmem_shipped 'matrices/*.yaml'
    [[ ! $usage =~ WHAT|MATRIX|FILE|BASELINE|\.csv ]] || _ncclmem_paths -f
}

# A command that takes WHAT takes the flags of that benchmark too.
_ncclmem_help_of_what() {
    local typed benchmark=$folder/bench_matrix
    for typed in "${COMP_WORDS[@]:2:COMP_CWORD-2}"; do
        [ ! -f "$folder/bench_${typed##*bench_}" ] || benchmark=$folder/bench_${typed##*bench_}
    done
    "$benchmark" --help 2>/dev/null
}

_ncclmem() {
    local command=("${1/#\~/$HOME}") word=$2 flag=$3 offers=() help flags folder
    # Bash splits "--flag=value" into three words.
    [ "$word" != = ] || word=
    [ "$flag" != = ] || flag=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ ${1##*/} == ncclmem && $COMP_CWORD -gt 1 ]]; then
        command+=("${COMP_WORDS[1]}")
    fi
    help=$("${command[@]}" --help 2>/dev/null) || return 0
    folder=$(dirname "$(realpath "$(type -P "${command[0]}")")")
    local wheels=("$folder"/../lib*/python3*/*-packages/ncclmem-*/ncclmem)
    [[ -d $folder/matrices || ! -f ${wheels[0]} ]] || folder=${wheels[0]%/*}
    [[ $help != *'] WHAT'* ]] || help+=$'\n'$(_ncclmem_help_of_what)

    local entry=$'\n'"  (-., )?$flag(, --[a-z-]+)?=([^ ]+) +([^"$'\n'"]*)"
    if [[ $flag =~ ^-[a-z-]+$ && $help =~ $entry ]]; then
        _ncclmem_value "$flag" "${BASH_REMATCH[3]}" "${BASH_REMATCH[4]}"
    elif [[ $word == -* ]]; then
        mapfile -t flags < <(sed -nE 's/^  (-., )?(--[a-z0-9-]+).*/\2/p' <<<"$help")
        _ncclmem_words "${flags[@]}"
    else
        _ncclmem_operand "$help"
    fi
    COMPREPLY=("${offers[@]}")
}

complete -F _ncclmem @COMMANDS@
