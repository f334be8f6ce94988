"""Random scripts whose only programs are markers: `ok N` and `no N` log their call and exit 0 and 7.

`data N` appears only where it is text, so it never runs.
"""

import itertools
import re
import shlex

LEAVES = [
    "@",
    "@",
    "@ $V",
    '@ "$V" ${W:-w}',
    '@ "$1" "${V%b}" {x,y}$V',
    '@ "${A[@]}" ~/x "$PWD" $(pwd)',
    "@ 'data 1; data 2' \"a \\\" b\" $'c\\x41\\'' a\\ b a#b '' == =~ [ ] }",
    "\\@",
    '""@',
    "@ 2>/dev/null later",
    "2>/dev/null @",
    "@ 2>&1 </dev/null {fd}>/dev/null later <>/dev/null",
    "@ \\\n more",
    "V=prefix @ $V",
    "{ @ # data 3 `data 4` it's\n}",
    "{ cat <<EOF >/dev/null; @\ndata 5 `@` \\`data 6\\` '$(@)' \\$(data 7)\nEOF\n}",
    "{ cat <<'EOF' | @ &&\ndata 8 $(data 9) ) \"\n EOF\nEOF\n@\n}",
    "{ cat <<A <<-\\B\n$(@)\nA\n\t$(data 10)\n\tB\n@; }",
    "@ \"$(cat <<'EOF'\nit's (data 11\nEOF\n)\"",
    ": `@` `@`",
    ': "`@ \\`@\\``"',
    ': "${U:-$(@)}" $(( $(@) 1 << 2 )) "${U:-\'$(@)\'}"',
    "[[ a =~ ^(a|b c)$ && -z $(@) ]]",
    '[ a = a -a ! -z "$(@)" ]',
    "(( $(@) 1 < 2 ))",
    "cat <(@) <<< `@`",
    "env X=1 nice -n 1 @",
    "timeout -k 9 9 @",
    "command @",
    "time -p @",
    "echo a b | xargs -n1 @",
    "echo a | xargs -I% @ %.x",
    "find . -maxdepth 0 -exec @ {} \\;",
    "V=a",
    "V='b  b'",
    "V+=$V",
    "export V=c",
    "unset V",
    "W=$(echo e)",
    "A=(1 '2 3' $V)",
    "set -- p q",
    "shift",
    "cd ~/a",
    "cd ~/b/../a/.",
    "cd ~",
    "set -e",
    "set +e",
    "set -o pipefail",
    "exit 0",
    "exit 3",
    "false",
]
FORMS = [
    "%; %",
    "%\n%",
    "%; %; @",
    "{ %; } && %",
    "{ %; } ||\n { %; }",
    "@ && @ || @ && %",
    "@ || exit 1; %",
    "@ || exit; %",
    "@ || { echo; exit 1; }; %",
    "set -e; %; @",
    "set -eo pipefail\n%\n@",
    "@ | @ | @\n@ 2>/dev/null\n%",
    "{ %; } | { %; }",
    "@ && @ |& @ || { %; }",
    "! { %; }",
    "! @ | @",
    "( % )",
    "((@) && { %; })",
    "{ (%) }",
    "{ %; } 2>/dev/null",
    "time { %; }",
    "{ %; } & wait",
    "X=$( % )",
    ': "$( % )"',
    "if %; then %; fi",
    "if @\nthen %\nelif @; then %; else %\nfi >/dev/null",
    "for V in a 'b b'; do %; done",
    "for V in a b; do @ && break; %; done",
    "for V in a b\ndo %; @ || continue; V=z; done",
    "for V; do %; done",
    "for ((i = 0; i < 2; i++)); do %; done",
    "while @; do %; break; done",
    "until @; do %; break; done",
    "case $V in a | b) %;; (c) @ ;& *) %\nesac",
    "f#() { local V=l; %; }; f# x; @ $V",
    "function f# { @ && return; %; }\nf#",
    "f#() ( % ); V=call f# y",
    "f#() for V in q; do %; done; f#",
    "bash -c &",
    "bash -ec & name one",
    "eval &",
    "echo & | bash",
    "bash <<< &",
    "trap & EXIT; @",
]


def generate(random, depth=3):
    numbers = itertools.count(100)

    def fill(template, depth):
        number = str(next(numbers))

        def piece(match):
            if match[0] == "@":
                return f"{random.choice(['ok', 'ok', 'no'])} {next(numbers)}"
            if match[0] == "f#":
                return "f" + number
            inner = build(depth - 1)
            return inner if match[0] == "%" else shlex.quote(inner)

        holes = r"(?<!\[)@" if depth == 0 else r"@|f#|%|(?<=[^&|}] )&(?!&)"
        return re.sub(holes, piece, template)

    def build(depth):
        if depth == 0 or random.random() < 0.15:
            return fill(random.choice(LEAVES), 0)
        return fill(random.choice(FORMS), depth)

    return build(depth)
