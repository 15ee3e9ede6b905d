# shellcheck shell=bash
# Runs commands within a share of the time, and remembers how each went. It uses only what is built into bash.

names=() outcomes=() durations=() outputs=()
# What the CUB program exits with on a machine that has no NVIDIA card.
NO_CARD=3

# Runs a command for at most $1 seconds. Sets `output` to what it printed, and `code` to its exit code or to `late`.
attempt() {
    local deadline=$((SECONDS + $1)) pipe pid line
    shift
    output='' code=late
    # The command runs two shells down, so that one which cannot be killed is never waited for.
    exec {pipe}< <(
        (echo "$BASHPID" && exec "$@" 2>&1 </dev/null)
        printf '\nexit code %d\n' $?
    )
    read -r -u "$pipe" pid
    while ((SECONDS < deadline)) && IFS= read -r -t $((deadline - SECONDS)) -u "$pipe" line; do
        if [[ $line =~ ^exit\ code\ ([0-9]+)$ ]]; then
            code=${BASH_REMATCH[1]}
            break
        fi
        output+=$line$'\n'
    done
    [[ $code != late ]] || kill -KILL "$pid" 2>/dev/null
    exec {pipe}<&-
}

# The steps must end $1 seconds after the script began. Their weights add up to $2.
plan_steps() { end=$1 weight_left=$2; }

# Runs the step called $1. It may take twice its weight's share of the time that is left, since most take far less.
step() {
    local name=$1 weight=$2 start=$SECONDS outcome
    local limit=$(((end - SECONDS) * 2 * weight / (weight_left + weight)))
    shift 2
    ((weight_left -= weight))
    attempt "$limit" "$@"
    case $code in
        0) outcome=passed ;;
        late) outcome="stopped after $limit s" ;;
        *) outcome="failed with exit code $code" ;;
    esac
    [[ $name != CUB* || $code != "$NO_CARD" ]] || outcome="CUB found no card"
    names+=("$name") outcomes+=("$outcome") durations+=($((SECONDS - start))) outputs+=("$output")
    echo "$name: $outcome" >&2
    # After each step, so that a machine that goes down leaves what it had.
    write_reports
}

all_steps_passed() { [[ ${outcomes[*]} != *@(failed|stopped)* ]]; }
