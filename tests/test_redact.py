import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.redact import MARK, clip, redact

BODY = "A1b2C3d4E5f6G7h8I9j0K1l2M3n4O5p6Q7r8S9t0"
KEY_LINES = "\n".join([BODY + BODY[:24]] * 3)
PREFIXES = [
    "sk-ant-api03-",
    "sk-proj-",
    "sk-",
    "sk_live_",
    "ghp_",
    "github_pat_",
    "glpat-",
    "AIza",
    "xoxb-",
    "npm_",
    "hf_",
]


@pytest.mark.parametrize("prefix", PREFIXES)
@pytest.mark.parametrize("frame", ["{}", "use {} now", '"{}"', "first\\n{}", "\x1b[1m{}"])
def test_vendor_tokens(prefix, frame):
    assert redact(frame.format(prefix + BODY)) == frame.format(MARK)


@pytest.mark.parametrize(
    "frame",
    [
        "postgres://app:{}@db:5432/shop",
        "redis://:{}@cache",
        "curl -H 'Authorization: Bearer {}' x",
        "Authorization: Basic {}",
        '"authorization": "token {}"',
        "curl -u admin:{} host",
        "mysql -u root -p{} shop",
        "docker login -u me -p {} registry",
        "sshpass -p '{}' ssh host",
        "export DB_PASSWORD={}",
        "PGPASSWORD='{}' psql",
        "AWS_SECRET_ACCESS_KEY = {}",
        "STRIPE_KEY={}",
        "SECRET_KEY_BASE={}",
        "tool --password {} --verbose",
        "tool --api-key={}",
        "tool --client-secret '{}'",
        '{{"apiKey": "{}", "n": 1}}',
        '{{\\"token\\": \\"{}\\"}}',
        "db:\n  password: {}\n  host: x",
        "password: |\n  {}\n",
        "X-Api-Key: {}",
        "https://host/?access_token={}",
        "//registry/:_authToken={}",
        "my password is {} for now",
        '{{"name":"API_TOKEN","value":"{}"}}',
        "- name: DB_PASSWORD\n  value: {}\n",
        "<db-password>{}</db-password>",
        "machine host login me password {}",
        "ALTER ROLE app PASSWORD '{}';",
        "aws configure set aws_secret_access_key {}",
        "client-key-data: {}",
        "https://host/blob?sv=1&sig={}",
        "redis-cli -h cache -a {} ping",
        "htpasswd -cb users me {}",
        "gh secret set NAME --body '{}'",
        'password: str = "{}"',
        'const apiKey: string = "{}";',
        'SECRET_KEY = b"{}"',
        'password = """{}"""',
        "const token = `{}`",
        'password=SecretStr("{}")',
        'os.environ["API_KEY"] = "{}"',
        'os.getenv("DB_PASSWORD", "{}")',
        "define('DB_PASSWORD', '{}');",
        'source.setPassword("{}");',
        "'password' => '{}',",
        "API_TOKEN ?= {}",
        "ENV API_KEY {}",
        "**Password:** `{}`",
        "| password | {} |",
        "secret_id          {}",
        "requirepass {}",
        "SSHPASS={} sshpass -e ssh host",
        "PresharedKey = {}",
        '<add key="ApiKey" value="{}" />',
        '{{"auths": {{"registry": {{"auth": "{}"}}}}}}',
        '"X-Api-Key": ["{}"]',
        '\x1b[34;1m"password"\x1b[0m: \x1b[32m"{}"\x1b[0m',
        "İİİ password={}",
        "Ocp-Apim-Subscription-Key: {}",
        'headers.set("Authorization", "Basic {}")',
        "curl -su admin:{} host",
        "curl host \\\n  -u admin:{}",
        "mysqldump -P3306 -p{} shop",
        "mongosh -u me -p {}",
        "sqlcmd -U sa -P '{}'",
        "openssl pkcs12 -passin pass:{}",
        "keytool -storepass {} -list",
        "CREATE USER a IDENTIFIED WITH caching_sha2_password BY '{}';",
        "API Key: {}",
        "Unseal Key 1: {}",
        "Password for admin: {}",
        "A temporary password is generated for root@localhost: {}",
        '"password":\n    "{}",',
        "tool --password \\\n  {}",
        'requests.get(url, auth=("me", "{}"))',
        "DB_PW={}",
        "GITHUB_PAT={}",
        "PASSWORD_ADMIN={}",
        "first\\npass={}",
        r"{{\\\"token\\\":\\\"{}\\\"}}",
        "password\uff1a{}",
        "amqp://app:{}@broker/",
    ],
)
def test_values_in_secret_places(frame):
    assert redact(frame.format("hunter2Xy9")) == frame.format(MARK)


@pytest.mark.parametrize(
    "text",
    [
        f"-----BEGIN OPENSSH PRIVATE KEY-----\n{KEY_LINES}\n-----END OPENSSH PRIVATE KEY-----",
        f"-----BEGIN RSA PRIVATE KEY-----\n{KEY_LINES}",
        f"{KEY_LINES}\n-----END PRIVATE KEY-----",
        f"key: |\n  {BODY}\n  {BODY}\n  -----END PRIVATE KEY-----",
        f"eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxMjM0In0.{BODY}",
        f'password = "two words {BODY}"',
        f"https://me:p@ss{BODY}@host/x",
        f"https://{BODY}@host/x.git",
        f"Cookie: theme=dark; session={BODY}",
        f"     7\t{BODY}\n     8\t{BODY}\n     9\tAb==\n    10\t-----END PRIVATE KEY-----",
        f"+-----BEGIN RSA PRIVATE KEY-----\n+Proc-Type: 4,ENCRYPTED\n+\n+{BODY}\n+{BODY}",
        f"-----BEGIN PRIVATE KEY-----\n{BODY}\n{BODY[:14]}",
        f"tls.key: LS0tLS1CRUdJTiBSU0Eg{BODY}",
        f"db:\n  password: correct horse {BODY}\n",
        f"PASSWORD=it's{BODY}",
        f"sshpass -p 'two {BODY}' ssh host",
        f"postgres://app:ab/{BODY}@db/shop",
        f"https://host/bot1234567890:AA{BODY}/send",
        f"next=%2Fcb%3Ft%3Dghp_{BODY}",
        f"token=fetch(password={BODY})",
        f"API_KEY_OPENAI={BODY}",
        f"PASSWORD=~{BODY}",
        f'passphrase = "no more {BODY}"',
        f"the key is {BODY}",
        f"curl -b 'sid={BODY}' host",
        f"use the token {BODY} for it",
    ],
)
def test_whole_secrets_go(text):
    assert BODY[:12] not in redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "commit 3f2a9c1e8b7d6f5a4c3b2a1908f7e6d5c4b3a291",
        "8978b499-18d8-4c3d-bfb4-6dae44e07274",
        "/home/user/project/src/auth/token_store.py:12: error",
        "tests/test_auth.py::test_refresh_token_is_rotated_after_the_password_changes PASSED",
        "tests/test_token.py::test_secret::case",
        "--- PASS: TestToken (0.00s)",
        "5 passed, pass: 3 fail: 0",
        "max_tokens=4096",
        "export TOKEN=$GITHUB_TOKEN",
        "token: ${{ secrets.TOKEN }}",
        "if token == expected:",
        "def login(password: str) -> None:",
        "PWD=/home/user/project",
        "ssh://git@host:22/repo.git",
        "task-list-with-a-very-long-name-in-it",
        "docker login --password-stdin registry",
        "the password is wrong",
        "tokens: 5",
        "token: 5",
        "token = lexer.next()",
        "token = tokens[0]",
        "token, rest = split(token=current)",
        "next_token = peek",
        'print("password: " + typed)',
        "Client(api_key=api_key, token=found)",
        "cache key: 3f2a9c1e8b7d6f5a4c3b2a1908f7e6d5c4b3a291",
        "key=8978b499-18d8-4c3d-bfb4-6dae44e07274",
        "PASSWORD_MIN_LENGTH=12",
        "secret:\n  secretName: tls",
        "self.password = password",
        'STATS_KEY = "run_stats"',
        'print(f"password={password!r}")',
        'token = "("',
        "SyntaxError: Unexpected token: identifier",
        "error: expected ';' before '}' token",
        "password: string;",
        "password: Option<String>,",
        "password: Optional[str] = None",
        "connect(user=user, password=password)",
        "self.password = config.db_password",
        'api_key = os.environ["API_KEY"]',
        "const token = await getToken();",
        'fields = ("password", "email")',
        "  --password PASSWORD  the password to use",
        "Pass --token to sign in.",
        "credentials: 'include'",
        "authorization: required",
        "postgres://app:${DB_PASSWORD}@db/shop",
        "http://localhost:3000/@vite/client",
        "mysql -P3306 -p shop",
        "curl host && docker run -u 1000:1000 image",
        "Permission denied (publickey,password).",
        "-rw-r--r-- 1 me me 120 Jan 4 token 2027-01-04",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "secret", ["swordfish", "my_secret_password", "1234", "john.doe", "Tr0ub(4dor", "$2b$12$abcdef", "p@ss,w0rd!"]
)
@pytest.mark.parametrize("frame", ["DB_PASSWORD={}", "api_key: {}", "password: {}", "password = {}", "x --password {}"])
def test_passwords_that_people_choose(frame, secret):
    assert redact(frame.format(secret)) == frame.format(MARK)


@pytest.mark.parametrize("frame", ["https://host/?token={}", "X-Auth-Token: {}", "--token {}", 'token = "{}"'])
def test_a_plain_word_is_a_token_where_it_cannot_be_code(frame):
    assert redact(frame.format("swordfish")) == frame.format(MARK)


def test_a_mention_of_a_key_does_not_take_the_rest():
    assert redact('if "-----BEGIN RSA PRIVATE KEY-----" in text:\n    warn()').endswith('" in text:\n    warn()')


def test_users_patterns():
    assert redact("id ACME-1234 x", [r"ACME-\d+", "y*"]) == f"id {MARK} x"


@given(st.integers(0, 2300), st.integers(1, 120))
def test_no_cut_exposes_part_of_a_secret(padding, limit):
    text = f"token={'x' * padding} ghp_{BODY} " + "word " * 600
    clipped = clip(text, limit)
    assert len(clipped) <= limit
    assert "ghp_" not in clipped


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "token",
        "://a:",
        "eyJ-",
        "-----BEGIN ",
        "--a-",
        "token: ",
        "mysql ",
        "<a",
        "name:a",
        "\n",
        " ",
        "token=",
        "token=$A",
        "token=a(",
        "password:*",
    ],
)
def test_hostile_text_finishes(unit):
    assert redact("private key curl </ value bearer authorization " + unit * 30_000 + f" ghp_{BODY}").endswith(MARK)
