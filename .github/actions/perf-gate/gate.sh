#!/usr/bin/env bash
# The gate itself. Inputs come in variables, so that no file name is ever read as a command.
set -euo pipefail

check=(perf-report check)
[ -z "$GATE_TARGETS" ] || check+=("--targets=$GATE_TARGETS")
[ -z "$GATE_HISTORY" ] || check+=("--history=$GATE_HISTORY")
[ -z "$GATE_DATE" ] || check+=("--date=$GATE_DATE")
case $GATE_ALLOW_IMPROVEMENT in
    true) check+=(--allow-improvement) ;;
    false) ;;
    *)
        echo "::error::allow-improvement: expected true or false"
        echo outcome=error >>"$GITHUB_OUTPUT"
        exit 2
        ;;
esac

# Split at line ends only, and expand patterns. One that matches nothing stays, and is an error.
IFS=$'\r\n'
# shellcheck disable=SC2206
results=($GATE_RESULTS)

"${check[@]}" --format markdown -- "${results[@]}" >>"$GITHUB_STEP_SUMMARY" 2>/dev/null || true
status=0
"${check[@]}" --format github -- "${results[@]}" || status=$?
case $status in
    0) outcome=passed ;;
    1) outcome=failed ;;
    *) outcome=error ;;
esac
echo "outcome=$outcome" >>"$GITHUB_OUTPUT"
exit $status
