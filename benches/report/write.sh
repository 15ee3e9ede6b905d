# shellcheck shell=bash disable=SC2154
# Writes the steps that steps.sh has run as Markdown and as JSON. It uses only what is built into bash.

write_reports() {
    markdown >"$out/report.md"
    json >"$out/report.json"
}

# The JSON object that step $1 printed, if it passed.
object_of() {
    local pattern=$'(^|\n)(\\{.*\\})'
    [[ ${outcomes[$1]} == passed && ${outputs[$1]} =~ $pattern ]] && printf '%s' "${BASH_REMATCH[2]}"
}

# An array of the objects that step $1 printed one a line, also if it was stopped.
objects_of() {
    local line all=''
    while read -r line; do [[ $line != '{'*'}' ]] || all+=${all:+,}$line; done <<<"${outputs[$1]}"
    printf '[%s]' "$all"
}

quoted() {
    local text=${1//\\/\\\\}
    text=${text//\"/\\\"}
    text=${text//$'\n'/\\n}
    printf '"%s"' "${text//[[:cntrl:]]/ }"
}

json() {
    local i separator=''
    printf '{"build": %s, "steps": [' "$(quoted "$(<"$here/build")")"
    for i in "${!names[@]}"; do
        printf '%s\n{"name": %s, "outcome": %s, ' "$separator" "$(quoted "${names[i]}")" "$(quoted "${outcomes[i]}")"
        printf '"seconds": %d, "result": ' "${durations[i]}"
        if [[ ${names[i]} == CUB* ]]; then objects_of "$i"; else object_of "$i" || printf null; fi
        [[ ${names[i]} == bench* && ${outcomes[i]} == passed ]] || printf ', "output": %s' "$(quoted "${outputs[i]}")"
        printf '}'
        separator=,
    done
    printf '\n]}\n'
}

# Indented, so that whatever a driver prints stays text.
verbatim() {
    local line
    while IFS= read -r line; do [[ $line == *'  ok' ]] || printf '    %s\n' "$line"; done <<<"$1"
}

markdown() {
    local i elements
    printf '# wgpu-reduce on one machine\n\nBuild: %s\n\n| Step | Outcome | Seconds |\n|---|---|--:|\n' "$(<"$here/build")"
    for i in "${!names[@]}"; do printf '| %s | %s | %d |\n' "${names[i]//|/, }" "${outcomes[i]}" "${durations[i]}"; done
    for elements in "${sizes[@]}"; do times_at "$elements"; done
    for i in "${!names[@]}"; do
        [[ ${names[i]} == @(bench|CUB)* && ${outcomes[i]} == passed ]] && continue
        printf '\n## %s: %s\n\n' "${names[i]//|/, }" "${outcomes[i]}"
        verbatim "${outputs[i]}"
    done
}

# $1 / $2 to two places. bash has only integers.
ratio() {
    local above below
    printf -v above %.7f "$1"
    printf -v below %.7f "$2"
    ((10#${below/./} == 0)) || printf %.2f "$((1000 * 10#${above/./} / 10#${below/./}))e-3"
}

# The value of key $2 in the flat JSON object $1.
field() { [[ $1 =~ \"$2\":(\"([^\"]*)\"|([^,\}]*)) ]] && printf '%s' "${BASH_REMATCH[2]}${BASH_REMATCH[3]}"; }

# Moves the first row of the JSON in `rest` to `row`.
next_row() {
    local pattern='(\{"name":[^{}]*\})(.*)'
    [[ $rest =~ $pattern ]] && row=${BASH_REMATCH[1]} rest=${BASH_REMATCH[2]}
}

times_at() {
    local i rest row name ms adapter='' card='' table='' skipped=''
    local -A cub=()
    for i in "${!names[@]}"; do
        [[ ${names[i]} == "CUB $1" ]] || continue
        rest=$(objects_of "$i")
        card=$(field "$rest" card)
        while next_row; do cub[$(field "$row" name)]=$(field "$row" median_ms); done
    done
    for i in "${!names[@]}"; do
        [[ "${names[i]} " == "bench $1 "* ]] || continue
        rest=$(object_of "$i") || continue
        adapter="$(field "$rest" adapter), by $(field "$rest" clock)"
        while next_row; do
            name=$(field "$row" name)
            if ! ms=$(field "$row" median_ms); then
                skipped+="$name was skipped: $(field "$row" reason)"$'\n'
                continue
            fi
            printf -v row '| %s | %.4f | %.1f | %s | %s | %s |\n' "$name" "$ms" "$(field "$row" gb_per_s)" \
                "$(ratio "$(field "$row" ceiling_fraction)" 1)" "${cub[$name]:-}" "$(ratio "$ms" "${cub[$name]:-0}")"
            table+=$row
        done
    done
    [[ -n $table ]] || return
    printf '\n## %s elements\n\n' "$1"
    verbatim "ours: $adapter${card:+$'\n'CUB: $card}"
    printf '\n| Row | Our ms | GB/s | Of its ceiling | CUB ms | Ours / CUB |\n|---|--:|--:|--:|--:|--:|\n%s\n' "$table"
    verbatim "$skipped"
}
