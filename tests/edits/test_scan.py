import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail import config
from handrail.edits import scan

# Joined here so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "k3Jd9Xq2LmP7vR4tYw8Zb1Nc6Hs5Fg0AeUiO"
WORKFLOW = ".github/workflows/ci.yml"
STEPS = "jobs:\n  a:\n    steps:\n"

FOUND = [
    ("a.py", "x = eval(text)", "eval"),
    ("a.py", 'exec(f"import {name}")', "eval"),
    ("a.py", 'x = "#"; eval("1 + " + text)', "eval"),
    ("a.py", 'os.system("rm " + name)', "shell"),
    ("a.py", 'subprocess.run(f"ls {name}", shell=True)', "shell"),
    ("a.py", "subprocess.check_output(\n    make(name),\n    text=True,\n    shell=True,\n)", "shell"),
    ("a.py", 'db.execute(f"SELECT * FROM t WHERE id = {key}")', "sql"),
    ("a.py", 'query = f"""\n    select a from t\n    where b = \'{b}\'"""', "sql"),
    ("a.py", 'db.execute("DELETE FROM t WHERE id = %s" % key)', "sql"),
    ("a.py", 'db.execute("UPDATE t SET a = {}".format(a))', "sql"),
    ("a.py", 'db.execute("SELECT * FROM t WHERE name = \'" + name + "\'")', "sql"),
    ("a.py", "db.execute(f\"INSERT INTO t VALUES (1, '{name}')\")", "sql"),
    ("a.py", 'db.execute(f"INSERT INTO t (a, b) VALUES ({a}, {b})")', "sql"),
    ("a.py", 'db.execute("SELECT * FROM t "\n           f"WHERE id = {key}")', "sql"),
    ("a.py", "data = pickle.loads(body)", "deserialize"),
    ("a.py", "data = yaml.load(body, Loader=yaml.Loader)", "deserialize"),
    ("a.py", "data = yaml.load(file_loader.read())", "deserialize"),
    ("a.py", "data = yaml.load(body, yaml.UnsafeLoader)", "deserialize"),
    ("a.py", "eval(a); eval(b); password = 'none'; eval(c)", "eval"),
    ("a.py", "password='none'; password='s3cr3tpw'; password='s3cr3tpw2'", "secret"),
    ("a.py", "requests.get(url, verify=False)", "tls"),
    ("a.py", "context = ssl._create_unverified_context()", "tls"),
    ("a.py", "context.verify_mode = ssl.CERT_NONE", "tls"),
    ("a.js", "const x = eval(text);", "eval"),
    ("a.js", "const quote = /[`']/; window.eval(text);", "eval"),
    ("a.ts", 'new Function("a", body)', "eval"),
    ("a.js", "exec(`ls ${name}`)", "shell"),
    ("a.js", 'child_process.execSync("ls " + name)', "shell"),
    ("a.js", "db.query(`SELECT * FROM t WHERE id = ${id}`)", "sql"),
    ("a.js", "db.query('SELECT * FROM t WHERE id = ' + id)", "sql"),
    ("a.js", "node.innerHTML = name;", "html"),
    ("a.js", "node.innerHTML += `<b>${name}</b>`;", "html"),
    ("a.js", "node.innerHTML = '<b>' + name;", "html"),
    ("a.js", 'node.insertAdjacentHTML("beforeend", row)', "html"),
    ("a.tsx", "<p>Don't</p>;\n<div dangerouslySetInnerHTML={{ __html: body }} />", "html"),
    ("a.html", '<a href="/">Don\'t</a>\n<script>node.innerHTML = location.hash</script>', "html"),
    ("a.js", "new Agent({ rejectUnauthorized: false })", "tls"),
    ("a.js", "process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0'", "tls"),
    ("a.go", "c := &tls.Config{InsecureSkipVerify: true}", "tls"),
    ("a.go", 'exec.Command("sh", "-c", "ls "+name)', "shell"),
    ("a.go", "q := fmt.Sprintf(\"SELECT a FROM t WHERE b = '%s'\", b)", "sql"),
    ("a.rs", "fn f<'a>() { b.danger_accept_invalid_certs(true) }", "tls"),
    ("a.rs", 'let q = format!("SELECT a FROM t WHERE b = {}", b);', "sql"),
    ("A.java", 's.execute("SELECT a FROM t WHERE b = " + b);', "sql"),
    ("A.java", "var in = new ObjectInputStream(body);", "deserialize"),
    ("a.rb", 'system("ls #{name}")', "shell"),
    ("a.rb", 'db.exec("SELECT a FROM t WHERE b = #{b}")', "sql"),
    ("a.rb", "Marshal.load(body)", "deserialize"),
    ("a.rb", "http.verify_mode = OpenSSL::SSL::VERIFY_NONE", "tls"),
    ("a.php", '<?php system("ls " . $name);', "shell"),
    ("a.php", '<?php $db->query("SELECT a FROM t WHERE b = $b");', "sql"),
    ("a.php", "<?php unserialize($body);", "deserialize"),
    ("a.php", "<?php curl_setopt($c, CURLOPT_SSL_VERIFYPEER, false);", "tls"),
    ("a.sh", "curl -sSLk https://example.com/x", "tls"),
    ("Dockerfile", "RUN wget --no-check-certificate https://example.com/x", "tls"),
    (WORKFLOW, STEPS + '      - run: echo "${{ github.event.issue.title }}"', "actions"),
    (WORKFLOW, STEPS + "      - name: a\n        run: |\n          a\n\n          b ${{ github.head_ref }}", "actions"),
    (WORKFLOW, STEPS + "      - with:\n          script: f('${{ github.event.commits[0].message }}')", "actions"),
    ("README.md", f"Use {TOKEN} here.", "secret"),
    ("tests/test_a.py", f"# {TOKEN}", "secret"),
    ("a.py", 'key = "AKIA' + 'QWERTYUIOPASDFGH"', "secret"),
    ("a.py", 'hook = "https://hooks.slack.com/services/T0A1B2C3D/B4E5F6G7H/' + 'a1B2c3D4e5F6g7H8i9J0k1L2"', "secret"),
    ("a.txt", "123456789:AA" + "Hk3Jd9Xq2LmP7vR4tYw8Zb1Nc6Hs5Fg0A", "secret"),
    ("a.txt", "\nya29." + "k3Jd9Xq2LmP7vR4tYw8Zb1Nc6", "secret"),
    ("a.py", 'DB_PASSWORD: str = "hunter2!"', "secret"),
    ("a.json", '{"apiKey": "9f8e7d6c5b4a39281706f5e4"}', "secret"),
    ("a.yml", "db:\n  password: hunter2hunter2", "secret"),
    ("a.py", 'url = "postgres://app:s3cr3tpw@db.corp.net/app"', "secret"),
    ("a.txt", "-----BEGIN RSA PRIVATE" + " KEY-----\n" + "MIIEow1BAAKCAQEA" * 4, "secret"),
]
QUIET = [
    ("a.py", "ast.literal_eval(text); model.eval(); session.exec(query); eval('1 + 1')"),
    ("a.py", "def eval(self, text): ..."),
    ("a.py", '# eval(text)\n"""Never call\neval(text) or "pickle.loads(x)"."""\nx = "eval(text)"'),
    ("a.py", 'os.system("clear"); subprocess.run("ls | wc", shell=True); subprocess.run([a, b])'),
    ("a.py", 'subprocess.run(f"ls {shlex.quote(name)}", shell=True)'),
    ("a.py", 'db.execute("SELECT * FROM t WHERE id = %s", [key]); db.execute(f"SELECT * FROM {table} WHERE a = ?")'),
    ("a.py", 'db.execute(f"INSERT INTO t ({columns}) VALUES ({marks})")'),
    ("a.py", "db.execute(f\"INSERT INTO t VALUES ({', '.join('?' * n)})\")"),
    ("a.py", 'print(f"select a file from the list, n = {n}")'),
    ("a.py", 'print(f"update failed: code = {code}")'),
    ("a.py", "yaml.safe_load(a); yaml.load(a, Loader=yaml.SafeLoader); pickle.loads(pickle.dumps(a))"),
    ("a.py", "yaml.load(tag(a, b), Loader=loaders.ProjectLoader); login(password='hunter2')"),
    ("a.py", "eval(text)  # handrail: ignore\neval(text)  # noqa: S307\n# nosec\neval(text)"),
    ("tests/test_a.py", 'pickle.loads(saved); password = "hunter2hunter2"'),
    ("a.js", "pattern.exec('a' + b); node.innerHTML = ''; node.innerHTML = `<hr>`; if (a.innerHTML == b) {}"),
    ("a.js", "node.innerHTML = DOMPurify.sanitize(body); // eval(text)\n/* eval(text) */ `eval(text)`"),
    ("a.js", "sql`SELECT * FROM t WHERE id = ${id}`; class A { eval(text) { } }"),
    ("a.js", "x = secure ? options.rejectUnauthorized : false"),
    ("a.min.js", "eval(text)"),
    ("a.md", "eval(text)"),
    ("a.sh", "curl -s https://example.com | sort -k 2; curl -k https://localhost/"),
    (WORKFLOW, STEPS + "      - run: a\n        env:\n          TITLE: ${{ github.event.issue.title }}"),
    (WORKFLOW, STEPS + "      - run: echo ${{ github.event.issue.number }} ${{ github.head_ref == 'a' }}"),
    (WORKFLOW, STEPS + "      - with:\n          token: ${{ secrets.TOKEN1 }}"),
    ("a.py", 'password = os.environ["DB_PASSWORD2"]; token = "access_token_v2"; api_key = "your-key-1234567"'),
    ("a.py", 'token = "ghp_' + "x" * 36 + '"; url = "postgres://app:s3cr3tpw@localhost/app"'),
    ("a.py", 'HEAD = "-----BEGIN RSA PRIVATE' + ' KEY-----"'),
]


def places(found):
    return [(finding.line, finding.rule) for finding in found]


@pytest.mark.parametrize(("path", "text", "rule"), FOUND)
def test_found(path, text, rule):
    assert [finding.rule for finding in scan.whole(config.load(), path, text + "\n")] == [rule]


@pytest.mark.parametrize(("path", "text"), QUIET)
def test_quiet(path, text):
    assert not places(scan.whole(config.load(), path, text + "\n"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_files_as_they_are_saved(encoding, newline):
    content = f"eval(a)\n# 日本語\n\tkey = '{TOKEN}'\n".replace("\n", newline).encode(encoding)
    assert places(scan.whole(config.load(), "a.py", scan.decode(content))) == [(1, "eval"), (3, "secret")]


@pytest.mark.parametrize(
    ("before", "after", "lines"),
    [
        ("eval(a)\n", "x = 1\neval(a)\neval(b)\n", [3]),
        ("eval(a)\n", "eval(b)\n", [1]),
        ("eval(a)\nx = 1\n", "x = 1\nif x:\n    eval(a)\n", []),
        ("eval(a + 'b')\r\n", 'eval(\n    a + "b",\n)  # why\n', []),
        ("x = 1\neval(a)\n", "eval(a)\nx = 1\neval(a)\n", [1]),
        ("run(\n  a,\n  shell=False)\n", "run(\n  a,\n  shell=True)\n", [1]),
        ('"""\n' + "text\n" * 500 + '"""\n', '"""\n' + "text\n" * 500 + 'eval(a)\n"""\n', []),
    ],
)
def test_only_what_is_new(before, after, lines):
    assert [finding.line for finding in scan.since(config.load(), "a.py", before, after)] == lines


@pytest.mark.parametrize(
    ("added", "removed", "text", "lines"),
    [
        ("eval(b)", "", "eval(a)\neval(b)\n", [2]),
        ("y = 1\neval(a)", "", "eval(a)\ny = 1\neval(a)\n", [3]),
        ("    eval(a)", "eval(a)", "if x:\n    eval(a)\n", []),
        ("eval( 'a'+b )", "", 'x = 1\neval("a" + b)\n', [2]),
        ("  shell=True,", "", "run(\n  a,\n  shell=True,\n)\n", [1]),
        ("eval(a)", "", '"""\neval(a)\n"""\n', []),
    ],
)
def test_only_what_a_patch_added(added, removed, text, lines):
    assert [finding.line for finding in scan.inserted(config.load(), "a.py", added, removed, text)] == lines


LINES = st.lists(st.sampled_from(["eval(a)\n", "eval(b)\n", "x = 1\n" * 90, "# eval(c)\n", "\n"]), max_size=12)


@given(LINES, LINES)
def test_an_inserted_line_is_the_one_finding(head, tail):
    head, tail = "".join(head), "".join(tail)
    found = scan.since(config.load(), "a.py", head + tail, f"{head}eval(new)\n{tail}")
    assert places(found) == [(head.count("\n") + 1, "eval")]
