"""Credentials are masked however they are written, and hashes, ids and code are not."""

import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clawsweep.secrets import MASK, mask

# One way to write a credential a line: `@@` is the value, and `⏎` a line break.
FORMS = r"""
const key = process.env.SESSION_SECRET || '@@'
const key = process.env.API_KEY ?? "@@";
token = os.environ.get("TOKEN") or "@@"
ENV.fetch("SMTP_PASSWORD") { "@@" }
ENV.fetch("SMTP_PASSWORD", "@@")
'secret' => env('PUSHER_APP_SECRET', '@@'),
DB_PASSWORD="${DB_PASSWORD:-@@}"
spring.datasource.password=${DB_PASSWORD:@@}
SIGNING_KEY = (⏎    "@@"⏎)
private static final String CLIENT_SECRET =⏎        "@@";
apiToken: \⏎  @@
password: >-⏎  @@
- name: REDIS_PASSWORD⏎  value: @@
{"name": "API_TOKEN", "value": "@@"}
{⏎  "ParameterKey": "DbPassword",⏎  "value": "@@"⏎}
variable "db_password" {⏎  type    = string⏎  default = "@@"⏎}
<add key="StripeSecret" value="@@"/>
<property name="password" value="@@" />
<key>ApiKey</key>⏎<string>@@</string>
<string name="maps_api_key">@@</string>
<setting name="Password">⏎  <value>@@</value>
config.setApiKey("@@");
builder.password("@@").build()
props.put("mail.smtp.password", "@@");
client.WithToken("@@")
new NetworkCredential("deploy", "@@")
auth=("deploy", "@@")
smtp.login("deploy", "@@")
jwt.sign(payload, "@@")
hmac.new(b"@@", body)
ENV NPM_TOKEN @@
ENV A=1 DB_PASS=@@ B=2
ARG GITHUB_TOKEN=@@
#define WIFI_PASS "@@"
static const char *api_key = "@@";
const char secret[] = "@@";
const TOKEN: &'static str = "@@";
var password string = "@@"
key := []byte("@@")
let apiKey: String = "@@"
@api_key "@@"
config :app, secret_key_base: "@@"
$password = ConvertTo-SecureString "@@" -AsPlainText
set API_KEY=@@
setenv API_TOKEN @@
export MYSQL_PWD=@@ && run
curl -H 'Authorization: Token @@' host
curl -H "PRIVATE-TOKEN: @@" host
curl -u deploy:@@ host
headers = {"X-Auth-Token": "@@"}
req.Header.Set("X-Api-Key", "@@")
proxy_set_header Authorization "Bearer @@";
Cookie: session=@@
docker login --username a --password @@
sshpass -p @@ ssh host
deploy --token=@@ --force
CREATE USER a IDENTIFIED BY '@@';
ALTER ROLE a WITH PASSWORD '@@';
requirepass @@
machine host login a password @@
//registry/:_authToken=@@
dsn := "app:@@@tcp(db:3306)/app"
host=db user=app password=@@ sslmode=off
jdbc:mysql://db/app?user=a&password=@@&ssl=true
url = "https://chat.example.invalid/hooks/@@"
new AwsCredentials(id, "@@")
args:⏎  - --token⏎  - @@
- value: @@⏎  name: API_SECRET
token = <<EOT⏎@@⏎EOT
echo "@@" | docker login --password-stdin
x = "@@"  # the API token
createHmac('sha256', '@@')
const token = isProd⏎  ? "@@"⏎  : "dev";
os.getenv("SECRET")⏎  or "@@"
TOKENS = {⏎  "dev": "",⏎  "prod": "@@",⏎}
[credentials]⏎github = @@
amqp://app:@@@queue/
API_KEYS = [⏎    "@@",⏎    "@@",⏎]
# The admin password is @@
| API key | `@@` |
{\"client_secret\":\"@@\"}
parser.add_argument("--token", default="@@")
sqlcmd -S db -U sa -P '@@'
ConvertTo-SecureString -String '@@' -AsPlainText
new BasicAWSCredentials(⏎    accessKeyId,⏎    "@@"⏎);
tweepy.OAuthHandler(⏎    CONSUMER,⏎    "@@",⏎)
password = '''⏎@@⏎'''
<password><![CDATA[@@]]></password>
contraseña = "@@"
MAILGUN_PRIVATE = '@@'
""".strip().splitlines()
KEPT = r"""
commit = "9fceb02d0ae598e95dc970b74767f19372d61af8"
uses: actions/create-github-app-token@5d869da34e18e7287c1daad50e0b8ea0f506ce69
"integrity": "sha512-Xq3vB8nK2mZ7pR4tY9wL1cF6hJ0dS5gA8eU3iO7bN2xV4kM9zQ1rT6yW0lC5fH8jD3sG7aE2uI4oP9nB6vX1mK=="
password_hash = "5f4dcc3b5aa765d61d8327deb882cf99"
client_id = "Xq3vB8nK2mZ7pR4tY9wL"
key_id: 1234abcd-12ab-34cd-56ef-1234567890ab
user = find("550e8400-e29b-41d4-a716-446655440000")
cache_key = "d41d8cd98f00b204e9800998ecf8427e"
public_key = "Xq3vB8nK2mZ7pR4tY9wL1cF6hJ0dS5gA"
Fix the token check that 9fceb02d0ae598e95dc970b74767f19372d61af8 broke
[Fix auth](https://example.invalid/a/b/commit/9fceb02d0ae598e95dc970b74767f19372d61af8)
verify(token, secret, AlgorithmTypes.HS256)
login.set("client_id", "Xq3vB8nK2mZ7pR4tY9wL")
? Password::min(10)->letters()->numbers()
"href": "https://api.example.invalid/v1/albums/5WEchV3TKJFL1rHkggBAtB"
video = "dQw4w9WgXcQ7pR4tY9wL"
url = "postgres://user:password@localhost/test"
url = "redis://:${REDIS_PASSWORD}@cache"
password = "password123"
token = "test-token-1"
api_key = "your_api_key_here"
password: ${{ secrets.DB_PASSWORD_2 }}
key = hashlib.pbkdf2_hmac("sha256", password, salt, 100000)
token = base64.urlsafe_b64encode(raw)
key = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, buf, len);
secret_name = "prod/payments/stripe-v2"
key_file = "/etc/ssl/private/ssl-cert-snakeoil2.key"
token_type: OAuth2AccessTokenV2
const authKey = `auth:${createAuthKey()}`;
config.secret_key = '#{SecureRandom.hex(64)}'
kSecret="AWS4$AWS_SECRET_ACCESS_KEY"
_proxmoxbs_header_api_token="${user}@${realm}"
"change-password": "Zamenjaj geslo",
format!("No token available! IP: {ip}")
login("user1@example.invalid", password)
mypy did not pass with pat_df92b680f4.
token fix: fnd_dc1568431d fnd_sig-feat-library-9f2c128c61-4b_0b7e61c3aa
# A refresh token was kept: doorkeeper#1858
""".strip().splitlines()
ALPHABETS = [string.ascii_letters + string.digits, string.ascii_lowercase + string.digits]


def written(form, value):
    return form.replace("⏎", "\n").replace("@@", value)


def with_margins(text):
    return "\n".join(f"{number}+ {line}" for number, line in enumerate(text.split("\n"), 98))


@pytest.mark.parametrize("form", FORMS)
def test_a_credential_is_masked_however_it_is_written(form):
    chance = random.Random(form)
    for alphabet in ALPHABETS:
        value = "".join(chance.choices(alphabet, k=24))
        assert mask(written(form, value)) == written(form, MASK)
        assert mask(with_margins(written(form, value))) == with_margins(written(form, MASK))


@pytest.mark.parametrize(
    "value",
    [
        "Summer2024!",
        "aB3;x(9&Lq=2",
        "ab$Zq81hsKw02mXp7",
        "/Zq81hs+Kw02mXp7Rb4/Tn6Vc==",
        "9fceb02d0ae598e95dc970b74767f193",
        "550e8400-e29b-41d4-a716-446655440000",
        "JBSWY3DPEHPK3PXP",
        "qzvkxjwmfhbtpgcy",
    ],
)
def test_every_kind_of_value_is_masked_whole(value):
    for form in ('DB_PASS = "@@"', "client_secret: '@@' # note", "<apiKey>@@</apiKey>" * ("&" not in value)):
        assert mask(written(form, value)) == written(form, MASK)


@pytest.mark.parametrize("value", ["Harbour2019!", "9fceb02d0ae598e95dc970b74767f193"])
def test_a_chosen_password_or_a_hexadecimal_key_is_masked_as_an_argument(value):
    for form in ('smtp.login("bot", "@@")', "curl -u deploy:@@ host", "echo '@@' | docker login --password-stdin"):
        assert mask(written(form, value)) == written(form, MASK)


@pytest.mark.parametrize("line", KEPT)
def test_hashes_ids_placeholders_and_code_stay(line):
    assert mask(line) == line


@given(st.lists(st.sampled_from([*FORMS, *KEPT, "\n", "\n", '"', " ", "@@"]), max_size=8))
def test_masking_keeps_every_line_and_is_idempotent(parts):
    text = written("".join(parts), "q7Zr2mW9xT4bN8vK")
    masked = mask(text)
    assert (masked.count("\n"), mask(masked)) == (text.count("\n"), masked)


def test_a_variable_that_is_set_later_is_masked(monkeypatch):
    assert mask("said open sesame now") == "said open sesame now"
    monkeypatch.setenv("SHOP_TOKEN", "open sesame now")
    assert mask("said open sesame now") == f"said {MASK}"
