#!/usr/bin/env bash
# The gate itself. Inputs come in variables, so that no file name is ever read as a command.
set -euo pipefail

fail() {
    echo "::error::$1"
    echo outcome=error >>"$GITHUB_OUTPUT"
    exit 2
}

options=()
[ -z "$GATE_MACHINE" ] || options+=("--machine=$GATE_MACHINE")
[ -z "$GATE_DATE" ] || options+=("--date=$GATE_DATE")
if [ -n "$GATE_HISTORY" ]; then
    [ -n "$GATE_BRANCH" ] || fail "branch: expected a name, as this event has no default branch"
    options+=("--history=$GATE_HISTORY" "--branch=$GATE_BRANCH")
fi
check=(perf-report check ${options[@]+"${options[@]}"})
[ -z "$GATE_HISTORY" ] || check+=(--allow-no-baseline)
[ -z "$GATE_TARGETS" ] || check+=("--targets=$GATE_TARGETS")
case $GATE_ALLOW_IMPROVEMENT in
    true) check+=(--allow-improvement) ;;
    false) ;;
    *) fail "allow-improvement: expected true or false" ;;
esac

# Split at line ends only, and expand patterns. One that matches nothing stays, and is an error.
IFS=$'\r\n'
# shellcheck disable=SC2206
results=($GATE_RESULTS)

summary=$("${check[@]}" --format markdown -- "${results[@]}" 2>/dev/null) || true
echo "$summary" >>"$GITHUB_STEP_SUMMARY"
status=0
"${check[@]}" --format github -- "${results[@]}" || status=$?

# A regression is recorded too, so that it can be accepted. A pull request may have the branch's ref.
if [[ -n $GATE_HISTORY && $GITHUB_REF == "refs/heads/$GATE_BRANCH" && $GITHUB_EVENT_NAME != pull_request* ]]; then
    mkdir -p -- "$(dirname -- "$GATE_HISTORY")"
    perf-report record "${options[@]}" -- "${results[@]}" || status=2
fi
case $status,$summary in
    0,*"no baseline yet: "*) outcome=no-baseline ;;
    0,*) outcome=passed ;;
    1,*) outcome=failed ;;
    *) outcome=error ;;
esac
echo "outcome=$outcome" >>"$GITHUB_OUTPUT"
exit $status
