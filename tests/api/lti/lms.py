"""An LMS on loopback. Its logins, tokens and key set are made by lti1p3platform, which shares no code with ours.

It has no dynamic registration and no platform storage: those follow Canvas's documentation and Moodle's source.
"""

import json
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
from lti1p3platform.message_launch import MessageLaunchAbstract
from lti1p3platform.oidc_login import OIDCLoginAbstract
from lti1p3platform.registration import Registration
from lti1p3platform.request import Request

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/"
LEARNER, INSTRUCTOR = f"{ROLE}membership#Learner", f"{ROLE}membership#Instructor"
CLIENT_ID, DEPLOYMENT_ID = "10000000000042", "7:first"
TOOL_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-tool-configuration"
TOKEN = "registration-token"
STORAGE = """<script>
const stored = (window.stored = {});
addEventListener("message", ({ data: { subject, message_id, key, value }, source, origin }) => {
  if (subject === "lti.put_data") value === null ? delete stored[key] : (stored[key] = value);
  source.postMessage({ subject: `${subject}.response`, message_id, key, value: stored[key] ?? null }, origin);
});
</script>"""


def new_key_pair():
    key, pem = rsa.generate_private_key(public_exponent=65537, key_size=2048), serialization.Encoding.PEM
    return key, key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo).decode()


class _Registration(Registration):
    def get_kid(self):
        """From the public key, so that the private one need not be PEM, which is slow to read at each launch."""
        return self.get_jwk(self.get_platform_public_key())["kid"]


class _Configuration(LTI1P3PlatformConfAbstract):
    def init_platform_config(self, registration):
        self._registration = registration

    def get_registration_by_params(self, **_):
        return self._registration


class _Login(OIDCLoginAbstract):
    def set_lti_message_hint(self, hint):
        self._lti_message_hint = hint

    def get_redirect(self, url):
        return url


class _Query(Request):
    def build_metadata(self, address):
        return {"get_data": dict(parse_qsl(urlsplit(address).query)), "form_data": {}}


class _Launch(MessageLaunchAbstract):
    def render_launch_form(self, launch_data):
        return launch_data


@dataclass
class Visit:
    """Who opens the tool, and from which course."""

    user: str = "student-1"
    roles: list = field(default_factory=lambda: [LEARNER])
    context: str = "context-1"
    label: str = "BIO200"
    claims: dict = field(default_factory=dict)  # laid over the platform's own


class Lms(ThreadingHTTPServer):
    def __init__(self, tool, keys):
        super().__init__(("127.0.0.1", 0), _Pages)
        self.url, self.tool, self.visit = f"http://127.0.0.1:{self.server_port}", tool, Visit()
        self.registration = _Registration().set_iss(self.url).set_client_id(CLIENT_ID).set_deployment_id(DEPLOYMENT_ID)
        self.registration.set_oidc_login_url(f"{tool}/lti/login").set_launch_url(f"{tool}/lti/launch")
        self.configuration = _Configuration(registration=self.registration)
        self.use_keys(keys)
        self.storage_target = None  # the name of the frame that stores data for tools
        self.framed = ""  # what /frame shows
        self.product, self.announces, self.registered, self.requests = "canvas", {}, [], []

    def use_keys(self, keys):
        self.registration.set_platform_private_key(keys[0]).set_platform_public_key(keys[1])
        self.key_set = self.configuration.get_jwks()

    def login_address(self):
        login = _Login(None, self.configuration)
        login.set_lti_message_hint("hint & more")
        storage = f"&lti_storage_target={self.storage_target}" if self.storage_target else ""
        return login.initiate_login(self.visit.user) + storage

    def registration_address(self, invitation, token=TOKEN):
        return f"{invitation}?{urlencode({'openid_configuration': f'{self.url}/openid', 'registration_token': token})}"

    def openid_configuration(self):
        return {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "registration_endpoint": f"{self.url}/register",
            "jwks_uri": f"{self.url}/keys",
            "https://purl.imsglobal.org/spec/lti-platform-configuration": {"product_family_code": self.product},
        } | self.announces

    def register(self, client):
        """Canvas names no deployment until the key is installed. Moodle names it in the tool's configuration."""
        tool = client[TOOL_CONFIGURATION]
        assert (client["application_type"], client["token_endpoint_auth_method"]) == ("web", "private_key_jwt")
        assert (client["grant_types"], client["response_types"]) == (["client_credentials", "implicit"], ["id_token"])
        assert client["redirect_uris"] == [tool["target_link_uri"]] == [f"{self.tool}/lti/launch"]
        assert client["initiate_login_uri"] == f"{self.tool}/lti/login" and client["jwks_uri"] and "scope" in client
        assert tool["domain"] == urlsplit(self.tool).netloc and client["client_name"]
        self.registered.append(tool)
        deployment = {"deployment_id": DEPLOYMENT_ID} if self.product == "moodle" else {}
        return client | {"client_id": CLIENT_ID, TOOL_CONFIGURATION: tool | deployment}

    def authorize(self, address):
        """The form that is posted to the tool. The library leaves these checks to its user."""
        query, visit = _Query(address), self.visit
        fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none"}
        own = {"redirect_uri": f"{self.tool}/lti/launch", "login_hint": visit.user, "lti_message_hint": "hint & more"}
        assert query.get_data.items() >= (fixed | own).items()
        launch = _Launch(query, self.configuration)
        launch.set_user_data(visit.user, visit.roles, email_address="shared@example.edu")
        launch.set_resource_link_claim("link-1")
        launch.set_launch_context_claim(visit.context, context_title="Cell Biology", context_label=visit.label)
        launch.set_extra_claims(visit.claims)
        launch.set_id_token_expiration(None if "exp" in visit.claims else 300)
        form = launch.lti_launch()
        return {"state": form["state"], "id_token": form["id_token"]}


class _Pages(BaseHTTPRequestHandler):
    def do_GET(self):
        lms, path = self.server, urlsplit(self.path).path
        lms.requests.append(path)
        if path == "/moved":
            return self.reply("", 302, Location="/keys")
        if path == "/keys":
            body = json.dumps(lms.key_set)
        elif path == "/openid":
            if lms.product == "canvas" and not self.has_token():
                return self.reply("{}", 401)
            body = json.dumps(lms.openid_configuration())
        elif path == "/storage":
            body = STORAGE
        elif path == "/frame":
            closing = "<script>addEventListener('message', ({ data }) => (document.title = data.subject))</script>"
            body = f'{closing}<iframe name="tool" width="900" height="650" src="{escape(lms.framed)}"></iframe>'
        elif path == "/authorize":
            inputs = "".join(f'<input name="{n}" value="{escape(v)}">' for n, v in lms.authorize(self.path).items())
            form = f'<form method="post" action="{lms.tool}/lti/launch">{inputs}</form>'
            body = f"{form}<script>document.forms[0].submit()</script>"
        else:
            body = f'<iframe name="tool" width="900" height="650" src="{escape(lms.login_address())}"></iframe>'
            body += STORAGE if lms.storage_target == "_parent" else '<iframe name="storage" src="/storage"></iframe>'
        return self.reply(body)

    def do_POST(self):
        client = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.has_token():
            return self.reply(f"invalid_token {self.headers['Authorization']}", 401)
        return self.reply(json.dumps(self.server.register(client)))

    def has_token(self):
        return self.headers["Authorization"] == f"Bearer {TOKEN}"

    def reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json" if body[:1] == "{" else "text/html", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
