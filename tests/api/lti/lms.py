"""An LMS on loopback. Its logins, tokens and key set are made by lti1p3platform, which shares no code with ours."""

import json
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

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

    def use_keys(self, keys):
        self.registration.set_platform_private_key(keys[0]).set_platform_public_key(keys[1])
        self.key_set = self.configuration.get_jwks()

    def login_address(self):
        login = _Login(None, self.configuration)
        login.set_lti_message_hint("hint & more")
        return login.initiate_login(self.visit.user)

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
        if path == "/keys":
            body = json.dumps(lms.key_set)
        elif path == "/authorize":
            inputs = "".join(f'<input name="{n}" value="{escape(v)}">' for n, v in lms.authorize(self.path).items())
            form = f'<form method="post" action="{lms.tool}/lti/launch">{inputs}</form>'
            body = f"{form}<script>document.forms[0].submit()</script>"
        else:
            body = f'<iframe name="tool" width="900" height="650" src="{escape(lms.login_address())}"></iframe>'
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if path == "/keys" else "text/html")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass
