"""The OpenID Connect exchange: the login that we start, and the token that ends it."""

import hashlib
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode, urlsplit

import jwt
from django.core import signing

from api.lti.claims import check_target, read_launch
from api.lti.fetching import signing_key
from courses.models.lti import LtiPlatform
from courses.services.accounts import lti
from courses.services.accounts.lti import Launch, LaunchRefused
from ragcore.text.cleaning import clean_text

LOGIN_LIFE = timedelta(minutes=10)
CLOCK_SKEW = timedelta(seconds=30)
AGAIN = "Open askcourse again from your course."
_SALT = "askcourse.lti.state"
_FAULTS: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: f"The launch has expired. {AGAIN}",
    jwt.ImmatureSignatureError: "The launch is dated in the future. Check the clocks of the LMS and of this server.",
    jwt.InvalidAudienceError: "The launch is meant for another tool: its audience is not the registered client ID.",
    jwt.InvalidIssuerError: "The launch comes from another issuer than the one that began the login.",
    jwt.InvalidSignatureError: "The launch's signature is wrong.",
    jwt.InvalidAlgorithmError: "The launch's signature is not RS256.",
}


@dataclass(frozen=True)
class Login:
    """Travels signed, as the `state`, so that a login which is never finished stores nothing."""

    platform: LtiPlatform
    nonce: str
    storage_frame: str = ""  # where the platform keeps the proof, for a browser that takes no cookie

    @classmethod
    def begin(cls, parameters: Mapping[str, str], origin: str) -> "Login":
        if missing := [name for name in ("iss", "login_hint", "target_link_uri") if not parameters.get(name)]:
            raise LaunchRefused(f"The login lacks {', '.join(missing)}. {AGAIN}")
        check_target(parameters["target_link_uri"], origin)
        issuer, client_id = (clean_text(parameters.get(name, ""))[:300] for name in ("iss", "client_id"))
        platforms = LtiPlatform.objects.filter(issuer=issuer, **({"client_id": client_id} if client_id else {}))
        if len(platforms) > 1:
            raise LaunchRefused("The login names no client ID, and several are registered for its issuer.")
        if not platforms:
            raise LaunchRefused(
                f"No platform is registered with the issuer '{issuer}' and the client ID '{client_id}'. "
                "An administrator can add it under LTI platforms in askcourse's admin."
            )
        return cls(platforms[0], secrets.token_hex(16))

    @classmethod
    def resume(cls, state: str) -> "Login":
        try:
            platform_id, *rest = signing.loads(state, salt=_SALT, max_age=LOGIN_LIFE)
            return cls(LtiPlatform.objects.get(pk=platform_id), *rest)
        except (signing.BadSignature, LtiPlatform.DoesNotExist):
            raise LaunchRefused(f"The login has expired, or did not begin here. {AGAIN}") from None

    @property
    def state(self) -> str:
        return signing.dumps([self.platform.pk, self.nonce, self.storage_frame], salt=_SALT)

    @property
    def cookie(self) -> str:
        """Ties the login to one browser. Each login has its own, so that tabs do not disturb each other."""
        return f"askcourse_lti_{self.nonce}"

    def in_storage(self, frame: str) -> tuple["Login", str]:
        """A new login, and the proof that stands in for its cookie. Its state and token do not give the proof away."""
        proof = secrets.token_hex(16)
        return Login(self.platform, _nonce_of(proof), frame), proof

    def is_proved_by(self, proof: str) -> bool:
        return secrets.compare_digest(_nonce_of(proof), self.nonce)

    @property
    def storage_origin(self) -> str:
        """The platform's storage answers from where it authorizes."""
        parts = urlsplit(self.platform.authorization_url)
        return f"{parts.scheme}://{parts.netloc}"

    def authorization_request(self, parameters: Mapping[str, str], redirect_uri: str) -> str:
        query = {
            "scope": "openid",
            "response_type": "id_token",
            "response_mode": "form_post",
            "prompt": "none",
            "client_id": self.platform.client_id,
            "redirect_uri": redirect_uri,
            "state": self.state,
            "nonce": self.nonce,
            **{name: parameters[name] for name in ("login_hint", "lti_message_hint") if name in parameters},
        }
        address = self.platform.authorization_url
        return f"{address}{'&' if '?' in address else '?'}{urlencode(query)}"

    def finish(self, id_token: str, origin: str) -> Launch:
        token = self._verified(id_token)
        several_audiences = isinstance(token["aud"], list) and len(token["aud"]) > 1
        if (several_audiences or token.get("azp")) and token.get("azp") != self.platform.client_id:
            raise LaunchRefused(_FAULTS[jwt.InvalidAudienceError])
        if token["nonce"] != self.nonce:
            raise LaunchRefused(f"The launch belongs to another login. {AGAIN}")
        if not lti.use_once(self.nonce, LOGIN_LIFE):
            raise LaunchRefused(f"This launch has been used already. {AGAIN}")
        return read_launch(token, self.platform, origin)

    def _verified(self, id_token: str) -> dict[str, Any]:
        try:
            return jwt.decode(
                id_token,
                signing_key(self.platform, jwt.get_unverified_header(id_token).get("kid", "")),
                algorithms=["RS256"],
                audience=self.platform.client_id,
                issuer=self.platform.issuer,
                leeway=CLOCK_SKEW,
                options={"require": ["exp", "iat", "nonce", "sub"]},
            )
        except jwt.PyJWTError as error:
            raise LaunchRefused(_FAULTS.get(type(error), f"The launch's token is not valid: {error}.")) from None


def _nonce_of(proof: str) -> str:
    return hashlib.sha256(proof.encode()).hexdigest()[:32]
