"""The security patterns for code, per language. Expressions are verbose, and `.` includes a newline."""

from typing import NamedTuple


class Pattern(NamedTuple):
    rule: str
    languages: str
    """Separated by spaces."""
    hints: tuple[str, ...]
    """The expression is tried only where one of these begins."""
    expression: str
    safer: str
    unless: str = ""
    """No finding if this is in the statement."""
    lead: str = ""
    """The opening of a string that the hint must begin. The expression then starts there."""
    later: tuple[str, ...] = ()
    """Text further on in a match, of which it has one. A patch may add that on a line of its own."""


PROBLEMS = {
    "eval": "runs text as code",
    "shell": "runs a shell command built at run time",
    "sql": "puts a value into SQL text",
    "deserialize": "loads data in a way that can run code",
    "html": "writes unescaped HTML",
    "tls": "turns off TLS certificate checks",
    "actions": "puts text that outsiders control into a workflow's script",
    "secret": "holds a hard-coded secret",
}
USUAL_IN_TESTS = ("deserialize", "html")
"""A test loads what it has just saved, and builds its page from a string."""

_STRING = r"""(?: "{3}.*?"{3} | '{3}.*?'{3} | "(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' )"""
_FIXED = rf"(?: [rbu]?(?>{_STRING}) | `(?:[^`$\\]|\\.|\$(?!\{{))*+` )"
_CONSTANT = rf"(?: (?: \s*+ \+? \s*+ (?: {_FIXED} | [A-Z][A-Z0-9_]++\b ) )++ (?! \s*+ [-+%.?|&(\[] ) )"
_VARIABLE = rf"(?! {_CONSTANT} | \s*+\) )"
_BUILT = rf"""{_VARIABLE} \s*+ (?: `[^`]*?\$\{{ | {_STRING} \s*\+ | [\w.]++ \s*\+\s* ["'`] )"""
_ARGUMENTS = r"(?: [^()] | \( (?: [^()] | \( [^()]*+ \) )*+ \) )*?"
_ALONE = r"(?<![\w.$>:]) (?<!def\ ) (?<!function\ ) (?<!async\ )"
_NO_METHOD = r"(?! [^()\n]*+ \) \s*+ (?: \{ | :\ \w ) )"
_ESCAPED = r"(?i) sanitiz|purify|escape|\besc\w*\(|trusted|\bsafe"

_STATEMENTS = ("SELECT ", "INSERT INTO", "UPDATE ", "DELETE FROM")
_VERBS = (*_STATEMENTS, *map(str.lower, _STATEMENTS), "WHERE ", "AND ")
_INSIDE = r"(?: (?!(?P=quote)) . )*?"
# A string of SQL as far as the place of a value. Names of tables and columns cannot be parameters, so they pass.
_SQL = rf"""(?P<quote> "{{3}} | '{{3}} | ["'`] ) \s*+
    (?= WHERE\  | AND\ | (?i: (?:select|delete)\ {_INSIDE} \s(?:where|join)\s | insert\ into | update\ \S+\s+set\s ) )
    {_INSIDE} (?i: [=<>] | \slike
        | \svalues \s* \( (?: (?=[$\#]?\{{\w+\}},) | [^()"`]*? (?: , | (?<![\w{{}}])(?=['"]) ) ) )
    \s* (?: \\?["'] )?? %?"""
_OPENS = r"""(?: "{3} | '{3} | ["'`] ) \s*"""
_PLACEHOLDERS = r"(?i) placeholder|escape\w*\(|quote\w*\(|\b(?:quoted|escaped)"
_BIND = "Pass values as query parameters."
_TRUST = "Keep the checks on, and trust the server's CA certificate instead."
_PARSE = "Parse the data, or look the name up in a table."
_SEPARATE = "Pass the program and its arguments separately, with no shell."


def _sql(languages: str, prefix: str, rest: str) -> Pattern:
    return Pattern("sql", languages, _VERBS, prefix + _SQL + rest, _BIND, _PLACEHOLDERS, prefix + _OPENS)


PATTERNS = (
    Pattern(
        "eval",
        "python",
        ("eval(", "exec("),
        rf"{_ALONE} \w+\( {_VARIABLE}",
        "Use ast.literal_eval or json.loads for data, and getattr or a dict for names.",
    ),
    Pattern(
        "eval",
        "javascript ruby php",
        ("eval(",),
        rf"(?: {_ALONE} | (?<=window\.) ) eval\( {_VARIABLE} {_NO_METHOD}",
        _PARSE,
    ),
    Pattern("eval", "javascript", ("new Function(",), rf"new\ \w+\( (?! (?: {_CONSTANT} \s*,? )*+ \s*\) )", _PARSE),
    Pattern(
        "shell",
        "python",
        ("os.system(", "os.popen(", "subprocess.get", "create_subprocess_shell("),
        rf"\b (?<!def\ ) (?! subprocess\.get(?!output|statusoutput) ) [\w.]+\( {_VARIABLE}",
        "Use subprocess.run with a list of arguments.",
        r"quote\(|shlex\.",
    ),
    Pattern(
        "shell",
        "python",
        ("run(", "call(", "check_output(", "Popen("),
        rf"\w+\( {_VARIABLE} {_ARGUMENTS} \bshell \s*=\s* True",
        "Pass a list of arguments, without shell=True.",
        r"quote\(|shlex\.",
        later=("shell=", "shell ="),
    ),
    Pattern(
        "shell",
        "javascript",
        ("exec(", "execSync(", "execAsync("),
        rf"(?: {_ALONE} | (?<=process\.) | (?<=process['\"]\)\.) | (?<=\bcp\.) | (?=execSync) ) \w+\( {_BUILT}",
        "Use execFile or spawn with an array of arguments.",
        r"(?i) quote\(|escape",
    ),
    Pattern(
        "shell",
        "go",
        ("exec.Command",),
        rf"""[\w.]+\( (?:\w+,\s*)? "(?:/bin/)?(?:ba)?sh", \s* "-c", (?: {_BUILT} | \s*fmt\.Sprintf )""",
        _SEPARATE,
    ),
    Pattern("shell", "ruby", ("system(",), rf'{_ALONE} \w+\( \s* "[^"\n]*? \#\{{', _SEPARATE, "(?i)escape"),
    Pattern(
        "shell",
        "php",
        ("system(", "shell_exec(", "exec(", "passthru("),
        rf"{_ALONE} \w+\( [^,;\n']*? \$",
        "Pass each value through escapeshellarg.",
        "escapeshell",
    ),
    _sql("python", r"\b (?:f|rf|fr)", r"\{ (?![A-Z_]+\})"),
    _sql("python", "", rf"(?: %s {_INSIDE} (?P=quote) \s*% | \{{ {_INSIDE} (?P=quote) \s*\.format\( )"),
    _sql("python javascript go java", "", r"(?P=quote) \s*\+\s* [a-z_]"),
    _sql("javascript", r"(?<![\w>)]) (?=`)", r"\$\{ (?![A-Z_]+\})"),
    _sql("go", r"Sprintf\(\s*", "%[sv]"),
    _sql("rust", r"format!\(\s*", r"\{"),
    _sql("ruby", "", r"\#\{"),
    _sql("php", "", r"(?: \{?\$[a-z_] | (?P=quote) \s*\.\s*\$ )"),
    Pattern(
        "deserialize",
        "python",
        ("pickle.load", "dill.load", "marshal.load", "jsonpickle.decode"),
        r"\w+\.(?:loads?|decode)\( (?! \s* \w+\.dumps\( )",
        "Use json for anything that someone else could have written.",
    ),
    Pattern(
        "deserialize",
        "python",
        ("yaml.load", "yaml.unsafe_load"),
        r"(?<![\w.]) yaml\.(?:unsafe_)?load(?:_all)?\(",
        "Use yaml.safe_load.",
        # A project's own loader is nearly always built on the safe one.
        r"(?i) , \s* (?:loader\s*=\s*)?+ (?:\w+\.)*+ (?! c? (?:unsafe|full)? loader\b ) \w*loader\b",
    ),
    Pattern("deserialize", "ruby", ("Marshal.load", "YAML.unsafe_load"), r"\b\w", "Use JSON.parse or YAML.safe_load."),
    Pattern("deserialize", "php", ("unserialize(",), rf"{_ALONE} \w", "Use json_decode.", "allowed_classes"),
    Pattern("deserialize", "java", ("new ObjectInputStream(",), r"\w", "Use JSON, or set an ObjectInputFilter."),
    Pattern(
        "html",
        "javascript",
        (".innerHTML", ".outerHTML"),
        rf"\.\w+HTML \s* \+?= (?!=) {_VARIABLE}",
        "Set textContent, or sanitize the HTML first.",
        _ESCAPED,
    ),
    Pattern(
        "html",
        "javascript",
        ("insertAdjacentHTML(", "document.write("),
        rf"(?: insert\w+\( [^,()]*+ , | document\.write\( ) {_VARIABLE}",
        "Build elements and set their textContent, or sanitize the HTML first.",
        _ESCAPED,
    ),
    Pattern(
        "html",
        "javascript",
        ("dangerouslySetInnerHTML",),
        rf"\w+ \s* (?: =\s*\{{ | :(?=\s*\{{\s*__html) ) (?! \s*\{{ \s*__html\s*: {_CONSTANT} )",
        "Render the value as a child, or sanitize the HTML first.",
        _ESCAPED,
    ),
    Pattern(
        "tls",
        "python",
        ("verify", "check_hostname", "_create_unverified_context("),
        r"\b (?: (?:verify|verify_ssl|verify_certs|check_hostname) \s*=\s* False | (?<!def\ ) \w+_context\( "
        r"| verify_mode \s*=\s* (?:ssl\.)?CERT_NONE )",
        _TRUST,
    ),
    Pattern("tls", "javascript", ("rejectUnauthorized",), r"\w+ (?::|\s*=) \s* false", _TRUST),
    Pattern("tls", "javascript shell", ("NODE_TLS_REJECT_UNAUTHORIZED",), r"""\w+ \s*=\s* ["']?0""", _TRUST),
    Pattern("tls", "go", ("InsecureSkipVerify",), r"\w+ \s*[:=]\s* true", _TRUST),
    Pattern("tls", "rust", ("danger_accept_invalid_",), r"\w+\(true\)", _TRUST),
    Pattern("tls", "ruby", ("OpenSSL::SSL::VERIFY_NONE",), r"(?<![=!]=\ ) \w", _TRUST),
    Pattern("tls", "php", ("CURLOPT_SSL_VERIFY",), r"\w+ \s*(?:,|=>)\s* (?i:false|0)", _TRUST),
    Pattern(
        "tls",
        "shell workflow",
        ("curl ", "wget "),
        r"\b (?: curl (?:[^\n|;&]|\\\n)*? \s (?:-[fsSLvIiO]*k[a-zA-Z]*|--insecure)\b "
        r"| wget (?:[^\n|;&]|\\\n)*? \s--no-check-certificate )",
        _TRUST,
        r"//(?:localhost|127\.0\.0\.1)\b",
    ),
    Pattern(
        "actions",
        "workflow",
        ("${{",),
        r"""\$\{\{ (?: [^}(]*? (?:\|\||&&) | \s*toJ\w+\( )?? \s* github\. (?: head_ref | event\. [\w.*\[\]]*?
            \b (?: title | body | message | page_name | head\.(?:ref|label) | head_branch | display_title
                 | head\.repo\.(?:default_branch|description) | (?:author|committer)\.(?:name|email) ) )
            \b (?! \s*[=!]= )""",
        'Put the expression in `env:`, and use the quoted variable ("$TITLE") in the script.',
    ),
)
